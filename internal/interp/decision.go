package interp

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
)

// decide runs a decision: its approve branch if the gate approves, and its fallback in every other case.
func (f frame) decide(ctx context.Context, d *dsl.Decision, args cty.Value) (cty.Value, error) {
	if d.Before != nil {
		f.deciding = append(slices.Clip(f.deciding), d)
	}
	scope := dsl.NewScope(&d.Decl, args)
	asked, outcome := f.ask(ctx, d, scope)
	if ctx.Err() != nil {
		return cty.NilVal, context.Cause(ctx)
	}
	place := f.record(f.describe(d, asked, outcome), outcome.Requests)

	if outcome.Approved {
		result, err := f.branch(ctx, d, d.Approve, scope.With("answer", asked.value(outcome.Answers)), args)
		_, abandoned := err.(unmet) //nolint:errorlint // only this branch's own require abandons it
		if err == nil || ctx.Err() != nil || !abandoned && !d.Approve.FallBackOnFailure {
			return result, err
		}
		f.abandon(place, err)
		outcome.Reason = gate.Abandoned
	}
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		span.AddEvent("fallback", trace.WithAttributes(attribute.String("decision", d.Name), attribute.String("reason", string(outcome.Reason))))
	}
	// A new scope: the fallback sees nothing of the attempt.
	return f.branch(ctx, d, d.Fallback, dsl.NewScope(&d.Decl, args), args)
}

func (f frame) branch(ctx context.Context, d *dsl.Decision, branch *dsl.Branch, scope *dsl.Scope, args cty.Value) (cty.Value, error) {
	if err := f.statements(ctx, scope, branch.Statements); err != nil {
		return cty.NilVal, err
	}
	if branch.Proceed {
		return f.call(ctx, d.Before, args)
	}
	return evaluate(scope, branch.Result)
}

// ask puts a decision to the gate. Whatever goes wrong on the way is a rejection.
func (f frame) ask(ctx context.Context, d *dsl.Decision, scope *dsl.Scope) (*questionnaire, gate.Outcome) {
	reason, err := f.prepare(ctx, d, scope)
	if reason != "" {
		return nil, gate.Outcome{Reason: reason}
	}
	var asked *questionnaire
	if err == nil {
		asked, err = compose(d, scope)
	}
	if err != nil {
		return nil, gate.Outcome{Reason: gate.RequestFailed, Err: err}
	}
	f.emit(Event{Kind: Asking, Text: d.Name})
	return asked, f.Gate.Decide(ctx, asked.Decision)
}

// prepare runs a decision's read-only steps, unless it finds a reason not to ask.
func (f frame) prepare(ctx context.Context, d *dsl.Decision, scope *dsl.Scope) (gate.Reason, error) {
	follows := gate.Direct
	if d.Tool {
		follows = gate.Tool
	}
	switch off := f.switches.Off(d.Name, follows, d.Enabled); {
	case off != "":
		return off, nil
	case f.inVerdict:
		return gate.Disabled, nil
	case !f.Gate.HasModel():
		return gate.NoModel, nil
	}
	when := func() (gate.Reason, error) {
		if due, err := scope.Holds(d.When); due || err != nil {
			return "", err
		}
		return gate.WhenFalse, nil
	}
	late := d.When != nil && d.When.ReadsSteps()
	if !late {
		if reason, err := when(); reason != "" || err != nil {
			return reason, err
		}
	}
	for _, step := range d.Sources {
		if err := f.step(ctx, scope, step); err != nil {
			return "", err
		}
	}
	if late {
		return when()
	}
	return "", nil
}

func (f frame) describe(d *dsl.Decision, asked *questionnaire, outcome gate.Outcome) Decision {
	decision := Decision{Name: d.Name, Branch: Approve, Answers: make(map[string]Answer, len(outcome.Answers))}
	if !outcome.Approved {
		decision.Branch, decision.Reason = Fallback, &outcome.Reason
	}
	if outcome.Model != "" {
		decision.Model = &outcome.Model
	}
	if outcome.Err != nil {
		decision.Detail = f.Decoder.Mask(outcome.Err.Error())
	}
	for i, answer := range outcome.Answers {
		decision.Answers[asked.Questions[i].ID] = asked.describe(i, answer)
	}
	return decision
}
