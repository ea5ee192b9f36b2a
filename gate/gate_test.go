package gate_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/match"
	"github.com/engine/engine/internal/modeltest"
)

var (
	statement = gate.Question{ID: "holds", Text: "It holds."}
	choice    = gate.Question{ID: "team", Text: "Which team?", Choice: true, Options: []string{"billing", "outage", "account"}}
	lone      = gate.Question{ID: "lone", Text: "Which?", Choice: true, Options: []string{"only"}}
	none      = gate.Pick{Index: gate.NoAnswer, Probability: 0.99}
	sure      = gate.Pick{Probability: 0.9}
	unsure    = gate.Pick{Probability: 0.6}
	errBroken = errors.New("broken")
)

func replying(picks ...gate.Pick) gate.ProviderFunc {
	return func(context.Context, gate.Request) (gate.Reply, error) {
		return gate.Reply{Picks: picks, Requests: 1}, nil
	}
}

func failing(err error) gate.ProviderFunc {
	return func(context.Context, gate.Request) (gate.Reply, error) { return gate.Reply{Requests: 1}, err }
}

// chain names its models "1", "2" and so on.
func chain(providers ...gate.Provider) *gate.Gate {
	var models []gate.Model
	for i, provider := range providers {
		models = append(models, gate.Model{Name: strconv.Itoa(i + 1), Provider: provider})
	}
	return gate.New(models, nil)
}

func asking(questions ...gate.Question) gate.Decision { return gate.Decision{Questions: questions} }

func ruledBy(approved bool, err error, questions ...gate.Question) gate.Decision {
	return gate.Decision{Questions: questions, ApproveIf: func([]gate.Answer) (bool, error) { return approved, err }}
}

func TestApprovalIsStrictlyAboveEveryTwoDigitThreshold(t *testing.T) {
	for hundredths := 1; hundredths < 100; hundredths++ {
		threshold := float64(hundredths) / 100
		for p, want := range map[float64]bool{math.Nextafter(threshold, 0): false, threshold: false, math.Nextafter(threshold, 1): true} {
			host := modeltest.TypeSafe(modeltest.Account{}, modeltest.Pick("outage", p))
			for _, question := range []gate.Question{statement, choice} {
				got := remote(host, gate.Limits{}).Decide(t.Context(), gate.Decision{Questions: []gate.Question{question}, Threshold: threshold})
				if got.Approved != want || got.Err != nil {
					t.Errorf("%s at %v against %v: %+v", question.ID, p, threshold, got)
				}
			}
			host.Close()
		}
	}
}

func TestRulings(t *testing.T) {
	allowed := lone
	allowed.MinOptions = 1
	for name, c := range map[string]struct {
		gate     *gate.Gate
		decision gate.Decision
		reason   gate.Reason
		model    string
		requests int
	}{
		"all above":              {chain(replying(sure, sure)), asking(statement, choice), "", "1", 1},
		"at the default":         {chain(replying(gate.Pick{Probability: 0.7})), asking(statement), gate.BelowThreshold, "1", 1},
		"a confident no":         {chain(replying(gate.Pick{})), asking(statement), gate.BelowThreshold, "1", 1},
		"one of two below":       {chain(replying(sure, unsure)), asking(statement, choice), gate.BelowThreshold, "1", 1},
		"undecided":              {chain(replying(none)), asking(choice), gate.Undecided, "1", 1},
		"one option":             {chain(replying(sure, sure)), asking(statement, lone), gate.TooFewOptions, "", 0},
		"one option allowed":     {chain(replying(sure)), asking(allowed), "", "1", 1},
		"no questions":           {chain(replying()), ruledBy(true, nil), gate.Undecided, "", 0},
		"no model":               {chain(), asking(statement), gate.NoModel, "", 0},
		"failure":                {chain(failing(errBroken)), asking(statement), gate.RequestFailed, "1", 1},
		"too few answers":        {chain(replying(sure)), asking(statement, choice), gate.RequestFailed, "1", 1},
		"option not offered":     {chain(replying(gate.Pick{Index: 3, Probability: 1})), asking(choice), gate.RequestFailed, "1", 1},
		"probability above 1":    {chain(replying(gate.Pick{Probability: 70})), asking(statement), gate.RequestFailed, "1", 1},
		"next after failure":     {chain(failing(errBroken), replying(sure)), asking(choice), "", "2", 2},
		"next after undecided":   {chain(replying(none), replying(sure)), asking(choice), "", "2", 2},
		"no shopping for a yes":  {chain(replying(unsure), replying(sure)), asking(choice), gate.BelowThreshold, "1", 1},
		"nor beside undecided":   {chain(replying(unsure, none), replying(sure, sure)), asking(statement, choice), gate.BelowThreshold, "1", 1},
		"answers are not mixed":  {chain(replying(sure, none), replying(none, sure)), asking(statement, choice), gate.Undecided, "2", 2},
		"match sends nothing":    {chain(match.New()), asking(choice), gate.Undecided, "1", 0},
		"rule approves a doubt":  {chain(replying(unsure, none)), ruledBy(true, nil, statement, choice), "", "1", 1},
		"rule skips the unsent":  {chain(replying(sure)), ruledBy(true, nil, lone, choice), "", "1", 1},
		"rule with nothing sent": {chain(replying(sure)), ruledBy(true, nil, lone), gate.TooFewOptions, "", 0},
		"rule needs an answer":   {chain(replying(none)), ruledBy(true, nil, choice), gate.Undecided, "1", 1},
		"rule after a failure":   {chain(failing(errBroken)), ruledBy(true, nil, choice), gate.RequestFailed, "1", 1},
		"rule refuses for good":  {chain(replying(sure), replying(sure)), ruledBy(false, nil, lone, choice), gate.BelowThreshold, "1", 1},
		"rule breaks":            {chain(replying(sure), replying(sure)), ruledBy(true, errBroken, choice), gate.RequestFailed, "1", 1},
	} {
		got := c.gate.Decide(t.Context(), c.decision)
		if got.Approved != (c.reason == "") || got.Reason != c.reason || got.Model != c.model || got.Requests != c.requests ||
			(got.Err != nil) != (c.reason == gate.RequestFailed) {
			t.Errorf("%s: got %+v, want %q from model %q after %d requests", name, got, c.reason, c.model, c.requests)
		}
	}
}

func TestUndecidedAndUnsentQuestionsHaveProbabilityZero(t *testing.T) {
	got := chain(replying(none, sure)).Decide(t.Context(), ruledBy(true, nil, choice, lone, statement)).Answers
	if want := []gate.Answer{{Index: -1}, {Index: -1}, {Probability: 0.9, Approved: true}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnEarlierFailureStaysVisible(t *testing.T) {
	got := chain(failing(errBroken), match.New()).Decide(t.Context(), asking(choice))
	if got.Reason != gate.Undecided || !errors.Is(got.Err, errBroken) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyMatchDoesNotUnderstand(t *testing.T) {
	if chain().HasModel() || !chain(match.New()).HasModel() || chain(match.New()).Understands() || !chain(match.New(), replying()).Understands() {
		t.Error("HasModel or Understands is wrong")
	}
}

func numbered(n int) gate.Question {
	question := gate.Question{ID: "pick", Text: "Which?", Choice: true}
	for i := range n {
		question.Options = append(question.Options, fmt.Sprintf("<%d>", i))
	}
	return question
}

// arbitrary replies with anything at all, and notes the best probability that it gave each statement and option.
func arbitrary(t *rapid.T, limits gate.Limits, best map[string]float64) gate.ProviderFunc {
	probability := rapid.OneOf(rapid.Float64Range(0.7, 1), rapid.Float64Range(0.9, 1), rapid.Float64Range(0, 1),
		rapid.SampledFrom([]float64{0.7, 1, 1, 1, math.NaN(), math.Inf(1), -1, 1.01}))
	return func(_ context.Context, request gate.Request) (reply gate.Reply, err error) {
		if limits.MaxQuestions > 0 && len(request.Questions) > limits.MaxQuestions {
			t.Fatalf("%d questions exceed %+v", len(request.Questions), limits)
		}
		for _, q := range request.Questions {
			if limits.MaxOptions > 0 && len(q.Options) >= limits.MaxOptions {
				t.Fatalf("%d options and undecided exceed %+v", len(q.Options), limits)
			}
			pick := gate.Pick{Probability: probability.Draw(t, "p")}
			pick.Index = rapid.OneOf(rapid.Just(0), rapid.IntRange(-2, len(q.Options)+1)).Draw(t, "index")
			reply.Picks = append(reply.Picks, pick)
			if labels := labelsOf(q); pick.Index >= 0 && pick.Index < len(labels) && pick.Probability <= 1 {
				best[q.Text+labels[pick.Index]] = max(best[q.Text+labels[pick.Index]], pick.Probability)
			}
		}
		switch rapid.IntRange(0, 20).Draw(t, "mishap") {
		case 19:
			reply.Picks = reply.Picks[1:]
		case 20:
			best["failed"], err = 1, errBroken
		}
		return reply, err
	}
}

func labelsOf(q gate.Question) []string {
	if q.Choice {
		return q.Options
	}
	return []string{"yes"}
}

func TestNothingApprovesWithoutARealAnswerAboveTheThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := gate.Decision{Threshold: float64(rapid.IntRange(1, 99).Draw(t, "threshold")) / 100}
		for i, size := range rapid.SliceOfN(rapid.IntRange(-3, 12), 0, 3).Draw(t, "sizes") {
			question := numbered(max(0, size))
			question.ID, question.Text, question.Choice = strconv.Itoa(i), strconv.Itoa(i), size >= 0
			d.Questions = append(d.Questions, question)
		}
		if rapid.Bool().Draw(t, "lenient") {
			d.ApproveIf = func([]gate.Answer) (bool, error) { return true, nil }
		}
		var models []gate.Model
		said := map[string]map[string]float64{}
		for _, name := range []string{"a", "b"} {
			limits := gate.Limits{MaxOptions: rapid.SampledFrom([]int{0, 2, 3, 6}).Draw(t, "options"), MaxQuestions: rapid.IntRange(0, 3).Draw(t, "questions")}
			said[name] = map[string]float64{}
			models = append(models, gate.Model{Name: name, Limits: limits, Provider: arbitrary(t, limits, said[name])})
		}

		got := gate.New(models, nil).Decide(t.Context(), d)
		if got.Approved != (got.Reason == "") {
			t.Fatalf("approval and reason disagree: %+v", got)
		}
		if !got.Approved {
			return
		}
		if said[got.Model]["failed"] > 0 || !slices.ContainsFunc(got.Answers, func(a gate.Answer) bool { return a.Index >= 0 }) {
			t.Fatalf("approved after a failure or with no real answer: %+v", got)
		}
		for i, answer := range got.Answers {
			q := d.Questions[i]
			if answer.Index >= 0 && !(answer.Probability <= said[got.Model][q.Text+labelsOf(q)[answer.Index]]) {
				t.Fatalf("answer %d is surer than the model was: %+v", i, got)
			}
			if d.ApproveIf == nil && (answer.Index < 0 || answer.Probability <= d.Threshold) {
				t.Fatalf("answer %d does not bear the approval: %+v", i, got)
			}
		}
	})
}

func TestEachQuestionHasASpan(t *testing.T) {
	spans := modeltest.RecordSpans(t)
	chain(replying(gate.Pick{Index: 1, Probability: 0.93}, unsure)).Decide(t.Context(), asking(choice, statement))
	chain(failing(errBroken)).Decide(t.Context(), asking(statement))
	want := []map[string]string{
		{"question": "It holds.", "answer": "not confirmed", "probability": "0.6", "branch": "fallback", "reason": "below_threshold"},
		{"question": "Which team?", "answer": "outage", "probability": "0.93", "threshold": "0.7", "model": "1"},
		{"question": "It holds.", "answer": "", "reason": "request_failed", "error": "broken"},
	}
	got := spans()
	if len(got) != len(want) {
		t.Fatalf("got %+v", got)
	}
	for i, span := range got {
		for key, value := range want[i] {
			if span.Name != "judge.decide" || span.Attributes["judge."+key] != value {
				t.Errorf("%s is not %q in %+v", key, value, span)
			}
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	g, d := chain(replying(sure)), asking(choice)
	b.ReportAllocs()
	for b.Loop() {
		if !g.Decide(b.Context(), d).Approved {
			b.Fatal("rejected")
		}
	}
}
