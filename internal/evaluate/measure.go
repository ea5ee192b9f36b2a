package evaluate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/risk"
)

// Subject is a model and the cases that it gets.
type Subject struct {
	Model gate.Model
	Cases []Case
	// Recorded is true if the answers are in the cases.
	Recorded bool
}

// RecordedSubjects gives one subject for each model that the cases name, in the order of first mention.
func RecordedSubjects(cases []Case) (subjects []Subject) {
	for _, c := range cases {
		i := slices.IndexFunc(subjects, func(s Subject) bool { return s.Model.Name == c.RecordedModel })
		if i < 0 {
			i, subjects = len(subjects), append(subjects, Subject{Model: gate.Model{Name: c.RecordedModel}, Recorded: true})
		}
		subjects[i].Cases = append(subjects[i].Cases, c)
	}
	return subjects
}

// Ask replays a case's recorded answers to the questions that the gate sends.
func (c *Case) Ask(_ context.Context, request gate.Request) (gate.Reply, error) {
	reply := gate.Reply{Version: c.RecordedVersion}
	for _, sent := range request.Questions {
		reply.Picks = append(reply.Picks, c.Picks[slices.IndexFunc(c.Decision.Questions, func(q gate.Question) bool { return q.ID == sent.ID })])
	}
	return reply, nil
}

// ruling is the gate's outcome for one case.
type ruling struct {
	*Case
	gate.Outcome
	elapsed time.Duration
	// flipped tells whether the answer changed with the options reversed. It is nil if that was not tried.
	flipped *bool
}

// Runner asks models.
type Runner struct {
	Parallel int
	Warn     func(message string)
	// Progress is told of each case that is done.
	Progress func(model string, total int)
}

// ask puts every case to the real gate.
func (r Runner) ask(ctx context.Context, s Subject, reverse bool) []ruling {
	rulings, live := make([]ruling, len(s.Cases)), gate.New([]gate.Model{s.Model}, r.Warn)
	var group errgroup.Group
	group.SetLimit(max(1, r.Parallel))
	for i := range s.Cases {
		group.Go(func() error {
			c, asked, started := &s.Cases[i], live, time.Now()
			if s.Recorded {
				asked = gate.New([]gate.Model{{Name: s.Model.Name, Provider: c}}, nil)
			}
			outcome := asked.Decide(ctx, c.Decision)
			rulings[i] = ruling{Case: c, Outcome: outcome, elapsed: time.Since(started)}
			if reverse && !s.Recorded && outcome.Answers != nil {
				rulings[i].flipped = flips(ctx, live, c.Decision, outcome.Answers)
			}
			r.Progress(s.Model.Name, len(s.Cases))
			return nil
		})
	}
	_ = group.Wait()
	return rulings
}

func flips(ctx context.Context, g *gate.Gate, d gate.Decision, forward []gate.Answer) *bool {
	if !slices.ContainsFunc(d.Questions, func(q gate.Question) bool { return len(q.Options) > 1 }) {
		return nil
	}
	d.Questions = slices.Clone(d.Questions)
	if d.ApproveIf != nil { // its indices would mean other options
		d.ApproveIf = func([]gate.Answer) (bool, error) { return false, nil }
	}
	for i := range d.Questions {
		d.Questions[i].Options = slices.Clone(d.Questions[i].Options)
		slices.Reverse(d.Questions[i].Options)
	}
	backward := g.Decide(ctx, d).Answers
	if backward == nil {
		return nil
	}
	for i, answer := range backward {
		if q := d.Questions[i]; q.Choice && answer.Index != gate.NoAnswer {
			answer.Index = len(q.Options) - 1 - answer.Index
		}
		if answer.Index != forward[i].Index {
			return new(true)
		}
	}
	return new(false)
}

// refused is true if the model would not answer this one case, as it would not in a run.
func (r *ruling) refused() bool {
	failure, ok := errors.AsType[*gate.Failure](r.Err)
	return ok && failure.Fault == gate.FaultOfRequest
}

// failed is true if the model's host broke, which says nothing of the model.
func (r *ruling) failed() bool { return r.Err != nil && !r.refused() }

// claim is what an approval would assert: how sure the least sure answer is, and whether all are
// right. There is none if a question went unanswered, unless approve_if approved without it.
func (r *ruling) claim() (sample risk.Sample, made bool) {
	sample = risk.Sample{Probability: 1, Right: r.Right == nil || *r.Right}
	for i, answer := range r.Answers {
		if answer.Index == gate.NoAnswer && !r.Approved {
			return sample, false
		} else if answer.Index != gate.NoAnswer {
			sample.Probability = min(sample.Probability, answer.Probability)
			sample.Right = sample.Right && (r.Right != nil || answer.Index == r.Expected[i])
		}
	}
	return sample, r.Answers != nil
}

// belief is the model's best guess, whatever the threshold: a statement below one half is believed false, and undecided means none.
func (r *ruling) belief() (sample risk.Sample, sure bool) {
	if r.Right != nil {
		sample, sure = r.claim()
		sample.Right = sample.Right && sure
		return sample, sure
	}
	sample, sure = risk.Sample{Probability: 1, Right: r.Answers != nil}, r.Answers != nil
	for i, answer := range r.Answers {
		switch statement := !r.Decision.Questions[i].Choice; {
		case answer.Index == gate.NoAnswer:
			sample.Right, sure = sample.Right && !statement, false
		case statement && answer.Probability < 0.5:
			answer.Index, answer.Probability = gate.NoAnswer, 1-answer.Probability
		}
		sample.Probability, sample.Right = min(sample.Probability, answer.Probability), sample.Right && answer.Index == r.Expected[i]
	}
	return sample, sure
}

func claims(rulings []ruling) (samples []risk.Sample) {
	for i := range rulings {
		if sample, made := rulings[i].claim(); made {
			samples = append(samples, sample)
		}
	}
	return samples
}

// Figures are one model's results.
type Figures struct {
	Model     string  `json:"model"`
	Version   string  `json:"model_version"`
	Threshold float64 `json:"threshold"`
	Cases     int     `json:"cases"`
	// Failed counts the cases without an answer because a request failed, and Failure is the first cause.
	Failed  int    `json:"failed"`
	Failure string `json:"failure,omitempty"`
	// Refused counts those that the model would not take or answer, and Refusal is the first cause.
	Refused  int     `json:"refused"`
	Refusal  string  `json:"refusal,omitempty"`
	Accuracy float64 `json:"accuracy"`
	Approved int     `json:"approved"`
	Coverage float64 `json:"share_approved"`
	Errors   int     `json:"errors"` // among the approved
	// ErrorBound is on their share, at 95% confidence.
	ErrorBound float64 `json:"error_upper_bound"`
	// Scores is nil if no case was answered.
	*risk.Scores
	// Flipped counts the answers that changed, of the Reversed cases that were asked again with their options in reverse.
	Flipped  int `json:"flipped"`
	Reversed int `json:"reversed"`
	// The times are in milliseconds. Recorded answers have none.
	Median   float64 `json:"median_ms"`
	Slowest  float64 `json:"p95_ms"`
	Requests int     `json:"requests"`
	Tokens   int     `json:"tokens"`
	Dollars  float64 `json:"cost_usd"`

	Wrong []Mistake    `json:"wrong_approvals"`
	Curve []risk.Point `json:"curve"`
}

// scores are zero if no case was answered.
func (f *Figures) scores() *risk.Scores { return cmp.Or(f.Scores, &risk.Scores{}) }

// Mistake is a wrong approval.
type Mistake struct {
	Line        int     `json:"line"`
	State       string  `json:"state"`
	Answer      string  `json:"answer"`
	Expected    string  `json:"expected"`
	Probability float64 `json:"probability"`
}

// Measure asks a model every case. With reverse, it asks each choice again with its options in reverse.
func (r Runner) Measure(ctx context.Context, s Subject, reverse bool) Figures {
	rulings := r.ask(ctx, s, reverse)
	f := Figures{Model: s.Model.Name, Cases: len(rulings), Threshold: cmp.Or(s.Cases[0].Decision.Threshold, gate.DefaultThreshold), Wrong: []Mistake{}, Curve: risk.Curve(claims(rulings), 0)}
	var beliefs []risk.Sample
	var times []time.Duration
	right := 0
	for i := range rulings {
		ruled := &rulings[i]
		f.Requests, f.Tokens, f.Dollars = f.Requests+ruled.Requests, f.Tokens+ruled.Tokens, f.Dollars+ruled.Dollars
		if ruled.failed() {
			f.Failed, f.Failure = f.Failed+1, cmp.Or(f.Failure, ruled.Err.Error())
			continue
		} else if ruled.refused() {
			f.Refused, f.Refusal = f.Refused+1, cmp.Or(f.Refusal, ruled.Err.Error())
		}
		if times = append(times, ruled.elapsed); ruled.Answers != nil {
			f.Version, f.Threshold = ruled.Version, ruled.Threshold
		}
		belief, sure := ruled.belief()
		if belief.Right {
			right++
		}
		if sure {
			beliefs = append(beliefs, belief)
		}
		if claim, _ := ruled.claim(); ruled.Approved {
			if f.Approved++; !claim.Right {
				f.Wrong = append(f.Wrong, ruled.mistake(claim.Probability))
			}
		}
		if ruled.flipped != nil {
			if f.Reversed++; *ruled.flipped {
				f.Flipped++
			}
		}
	}
	f.Accuracy, f.Coverage = float64(right)/float64(f.Cases), float64(f.Approved)/float64(f.Cases)
	f.Errors, f.ErrorBound = len(f.Wrong), risk.UpperBound(len(f.Wrong), f.Approved, risk.Doubt)
	f.Scores = risk.Score(beliefs)
	if slices.Sort(times); len(times) > 0 && !s.Recorded {
		f.Median, f.Slowest = times[len(times)/2].Seconds()*1e3, times[len(times)*95/100].Seconds()*1e3
	}
	return f
}

func (r *ruling) mistake(probability float64) Mistake {
	var answers, expected []string
	for i, q := range r.Decision.Questions {
		if answers = append(answers, label(q, r.Answers[i].Index)); r.Right == nil {
			expected = append(expected, label(q, r.Expected[i]))
		}
	}
	return Mistake{
		Line: r.Line, State: string(r.Decision.State), Probability: probability,
		Answer: strings.Join(answers, "; "), Expected: cmp.Or(strings.Join(expected, "; "), "another answer"),
	}
}

func label(q gate.Question, index int) string {
	switch {
	case !q.Choice:
		return strconv.FormatBool(index == 0)
	case index == gate.NoAnswer:
		return "none"
	}
	return q.Options[index]
}
