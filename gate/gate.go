package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/engine/engine/internal/patience"
)

// Gate asks a chain of models and rules on their answers. It is safe for concurrent use.
type Gate struct {
	models      []*link
	understands bool
}

// link is a model in the chain.
type link struct {
	Model
	size   func(Request) int
	health health
}

// New makes a gate that asks the models in order. It calls warn, which may be
// nil, once for each spell in which a model is paused.
func New(models []Model, warn func(message string)) *Gate {
	if warn == nil {
		warn = func(string) {}
	}
	g := &Gate{}
	for _, model := range models {
		traits := TraitsOf(model.Provider)
		model.Limits = model.Limits.within(traits)
		if traits.Size == nil {
			traits.Size = textSize
		}
		g.understands = g.understands || !traits.WordsOnly
		g.models = append(g.models, &link{Model: model, size: traits.Size, health: health{name: model.Name, warn: warn}})
	}
	return g
}

// Models gives the chain in order, with the limits that are in effect.
func (g *Gate) Models() []Model {
	models := make([]Model, len(g.models))
	for i, link := range g.models {
		models[i] = link.Model
	}
	return models
}

// HasModel reports whether any model is configured.
func (g *Gate) HasModel() bool { return len(g.models) > 0 }

// Understands reports whether some model can answer a question that has no Match.
func (g *Gate) Understands() bool { return g.understands }

// Decide rules on a decision. Whatever goes wrong, also the end of ctx, is a rejection.
func (g *Gate) Decide(ctx context.Context, d Decision) Outcome {
	d.Threshold = cmp.Or(d.Threshold, DefaultThreshold)
	d.Timeout = cmp.Or(d.Timeout, DefaultTimeout)
	ctx, recording := startRecording(ctx)
	outcome := g.askChain(ctx, &d)
	outcome.Threshold = cmp.Or(outcome.Threshold, d.Threshold)
	recording.end(&d, &outcome)
	return outcome
}

func (g *Gate) askChain(caller context.Context, d *Decision) Outcome {
	if !g.HasModel() {
		return Outcome{Reason: NoModel}
	}
	if reason := d.hopeless(); reason != "" {
		return Outcome{Reason: reason}
	}
	if caller.Err() != nil {
		return failed(caller.Err())
	}
	ctx, cancel := patience.WithTimeout(caller, d.Timeout)
	defer cancel()

	var outcome Outcome
	for _, model := range g.models {
		next, final := model.decide(ctx, caller, d)
		next.Model = model.Name
		next.Dollars = outcome.Dollars + float64(next.Tokens)*model.Price/1e6
		next.Requests, next.Tokens = next.Requests+outcome.Requests, next.Tokens+outcome.Tokens
		if !next.Approved && next.Err == nil {
			next.Err = outcome.Err
		}
		outcome = next
		if final {
			break
		}
	}
	return outcome
}

// decide puts the whole decision to one model. Unless the outcome is final, the next model may try.
// ctx is the caller's context with the decision's deadline.
func (m *link) decide(ctx, caller context.Context, d *Decision) (outcome Outcome, final bool) {
	if err := m.health.admit(); err != nil {
		return Outcome{Reason: RequestFailed, Err: err}, false
	}
	asking := inquiry{model: &m.Model, size: m.size, decision: d.Name, state: d.State}
	picks, err := asking.answer(ctx, d.Questions)
	switch {
	case caller.Err() != nil:
		err = caller.Err()
	case ctx.Err() != nil:
		err = fmt.Errorf("no answer within %v; check that the host is up, or raise the decision's timeout: %w", d.Timeout, context.Cause(ctx))
		fallthrough
	default:
		m.health.note(err)
	}
	if err != nil {
		outcome, final = failed(err), ctx.Err() != nil
	} else {
		threshold := d.Threshold
		if d.ThresholdFor != nil {
			threshold = d.ThresholdFor(m.Name, asking.version)
		}
		outcome = d.rule(picks, threshold)
		outcome.Version, outcome.Threshold, final = asking.version, threshold, outcome.Reason != Undecided
	}
	outcome.Requests, outcome.Tokens = asking.requests, asking.tokens
	return outcome, final
}

func failed(err error) Outcome {
	if errors.Is(err, context.DeadlineExceeded) {
		return Outcome{Reason: Timeout, Err: err}
	}
	return Outcome{Reason: RequestFailed, Err: err}
}

// hopeless gives a reason if no reply could approve the decision, so that none is asked for.
func (d *Decision) hopeless() Reason {
	sendable := 0
	for i := range d.Questions {
		if d.Questions[i].sendable() {
			sendable++
		}
	}
	switch {
	case len(d.Questions) == 0:
		return Undecided
	case sendable == 0, sendable < len(d.Questions) && d.ApproveIf == nil:
		return TooFewOptions
	}
	return ""
}

// rule is the one place where a probability becomes an approval.
func (d *Decision) rule(picks []Pick, threshold float64) Outcome {
	answers := make([]Answer, len(picks))
	var answered, undecided, short bool
	for i, pick := range picks {
		if pick.Index == NoAnswer {
			answers[i] = Answer{Index: NoAnswer, Probabilities: pick.Probabilities}
			undecided = undecided || d.Questions[i].sendable()
			continue
		}
		answers[i] = Answer{Index: pick.Index, Probability: pick.Probability, Approved: pick.Probability > threshold, Probabilities: pick.Probabilities}
		answered, short = true, short || !answers[i].Approved
	}

	approved := answered && !undecided && !short
	if answered && d.ApproveIf != nil {
		var err error
		if approved, err = d.ApproveIf(slices.Clone(answers)); err != nil {
			return Outcome{Reason: RequestFailed, Answers: answers, Err: err}
		}
	}
	switch {
	case approved:
		return Outcome{Approved: true, Answers: answers}
	case undecided && !short:
		return Outcome{Reason: Undecided, Answers: answers}
	}
	return Outcome{Reason: BelowThreshold, Answers: answers}
}
