package gate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/modeltest"
)

type decisionHost = *modeltest.Server[modeltest.DecisionRequest]

func remote(host decisionHost, limits gate.Limits) *gate.Gate {
	return gate.New([]gate.Model{{Name: "remote", Limits: limits, Provider: systemone.New(systemone.Config{URL: host.URL, Model: "m"})}}, nil)
}

func TestLongListsFitEachHostAndKeepTheirOrder(t *testing.T) {
	for _, c := range []struct{ limit, options, groups, requests int }{
		{0, 25, 1, 1}, {26, 26, 2, 1}, {26, 42, 2, 1}, {26, 1600, 64, 1}, {26, 1601, 65, 2},
		{255, 254, 1, 1}, {255, 255, 2, 1}, {255, 1000, 4, 1},
	} {
		start, question := modeltest.Ollama, numbered(c.options)
		if c.limit == 255 {
			start = modeltest.TypeSafe
		}
		host := start(modeltest.Account{}, modeltest.Pick(question.Options[c.options-2], 0.9))
		defer host.Close()
		got := remote(host, gate.Limits{MaxOptions: c.limit}).Decide(t.Context(), asking(question))
		if !got.Approved || got.Answers[0].Index != c.options-2 || got.Answers[0].Probability != 0.9 || got.Requests != c.requests {
			t.Errorf("%+v: got %+v", c, got)
		}
		var sent []string
		groups := 0
		for _, request := range host.Requests() {
			for _, q := range request.Questions {
				groups++
				for _, option := range q.Options[:len(q.Options)-1] {
					sent = append(sent, option.Label)
				}
			}
		}
		if groups != c.groups || !slices.Equal(sent, question.Options) {
			t.Errorf("%+v: sent %d groups of %v", c, groups, sent)
		}
	}
}

func TestRunOffs(t *testing.T) {
	type say struct {
		label string
		p     float64
	}
	const nothing = "nothing"
	for name, c := range map[string]struct {
		first, second, runOff say
		want                  gate.Answer
		requests              int
	}{
		"the run-off beats a surer group": {say{"<3>", 0.99}, say{"<30>", 0.9}, say{"<30>", 0.8}, gate.Answer{Index: 30, Probability: 0.8, Approved: true}, 2},
		"a weak win in a group stays":     {say{"<3>", 0.9}, say{"<30>", 0.5}, say{"<30>", 0.99}, gate.Answer{Index: 30, Probability: 0.5}, 2},
		"an undecided run-off":            {say{"<3>", 0.9}, say{"<30>", 0.9}, say{nothing, 0.9}, gate.Answer{Index: -1}, 2},
		"a doubtful dismissal":            {say{"<3>", 0.95}, say{nothing, 0.55}, say{}, gate.Answer{Index: 3, Probability: 0.55}, 1},
		"no claim":                        {say{nothing, 0.9}, say{nothing, 0.9}, say{}, gate.Answer{Index: -1}, 1},
	} {
		host := modeltest.Ollama(modeltest.Account{}, modeltest.EachQuestion(func(_ modeltest.DecisionRequest, q modeltest.Question) modeltest.Answer {
			said := map[string]say{"pick.group1": c.first, "pick.group2": c.second, "pick": c.runOff, "holds": {p: 0.9}}[q.ID]
			return q.Containing(said.label, said.p)
		}))
		defer host.Close()
		got := remote(host, gate.Limits{}).Decide(t.Context(), asking(statement, numbered(42)))
		if got.Err != nil || !cmp.Equal(got.Answers[1], c.want, cmpopts.IgnoreFields(gate.Answer{}, "Probabilities")) || got.Approved != c.want.Approved || got.Requests != c.requests {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestARunOffIsGroupedWhenEveryGroupClaims(t *testing.T) {
	host := modeltest.Ollama(modeltest.Account{}, modeltest.EachQuestion(func(_ modeltest.DecisionRequest, q modeltest.Question) modeltest.Answer {
		if answer := q.Containing("<777>", 0.9); answer.Key != "undecided" {
			return answer
		}
		return q.Containing("", 0.99)
	}))
	defer host.Close()
	got := remote(host, gate.Limits{}).Decide(t.Context(), asking(numbered(1000)))
	if !got.Approved || got.Answers[0].Index != 777 || got.Requests != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestALimitAboveTheHostsNamesTheSetting(t *testing.T) {
	host := modeltest.Ollama(modeltest.Account{}, modeltest.Overconfident())
	defer host.Close()
	got := remote(host, gate.Limits{MaxOptions: 255}).Decide(t.Context(), asking(numbered(42)))
	if got.Reason != gate.RequestFailed || !strings.Contains(got.Err.Error(), "max_options") {
		t.Errorf("got %+v", got)
	}
}
