package interp

import (
	"context"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/journal"
)

// decide runs a decision: its approve branch if the gate approves, and its fallback in every other case.
func (f frame) decide(ctx context.Context, d *dsl.Decision, args cty.Value) (cty.Value, error) {
	if d.Before != nil {
		f.deciding = append(slices.Clip(f.deciding), d)
	}
	a := &attempt{Decision: d, args: args, head: journal.Head{Time: time.Now()}}
	a.asked, a.outcome = f.ask(ctx, d, dsl.NewScope(&d.Decl, args))
	if ctx.Err() != nil {
		return cty.NilVal, context.Cause(ctx)
	}
	a.head.Asking = journal.Cost{Micros: time.Since(a.head.Time).Microseconds(), Requests: a.outcome.Requests, Tokens: a.outcome.Tokens}
	result, err := f.follow(ctx, a)
	if f.Journal != nil {
		f.journal(ctx, a, result, err)
	}
	return result, err
}

// follow runs the branch that the gate's ruling leads to.
func (f frame) follow(ctx context.Context, a *attempt) (cty.Value, error) {
	outcome := a.outcome
	if a.head.Trial = f.trial(a.Decision, &outcome); a.head.Trial != "" {
		outcome.Approved, outcome.Reason = false, gate.Shadow
	}
	a.place = f.record(f.describe(a.Decision, a.asked, outcome), outcome)

	if outcome.Approved {
		result, err := f.metered(ctx, a, a.Approve, a.asked.scope.With("answer", a.asked.value(outcome.Answers)), &a.head.Shortcut)
		_, abandoned := err.(unmet) //nolint:errorlint // only this branch's own require abandons it
		if err == nil || ctx.Err() != nil || !abandoned && !a.Approve.FallBackOnFailure {
			return result, err
		}
		f.abandon(a.place, err)
		outcome.Reason = gate.Abandoned
	}
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		span.AddEvent("fallback", trace.WithAttributes(attribute.String("decision", a.Name), attribute.String("reason", string(outcome.Reason))))
	}
	// A new scope: the fallback sees nothing of the attempt.
	return f.metered(ctx, a, a.Fallback, dsl.NewScope(&a.Decl, a.args), &a.head.Fallback)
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
		asked, err = f.compose(d, scope)
	}
	if err != nil {
		return nil, gate.Outcome{Reason: gate.RequestFailed, Err: err}
	}
	f.emit(Event{Kind: Asking, Text: d.Name})
	return asked, f.Gate.Decide(ctx, asked.Decision)
}

// Off says why a decision is switched off, or gives "".
func Off(d *dsl.Decision, switches gate.Switches) gate.Reason {
	follows := gate.Direct
	if d.Tool {
		follows = gate.Tool
	}
	return switches.Off(d.Name, follows, d.Enabled)
}

// prepare runs a decision's read-only steps, unless it finds a reason not to ask.
func (f frame) prepare(ctx context.Context, d *dsl.Decision, scope *dsl.Scope) (gate.Reason, error) {
	switch off := Off(d, f.switches); {
	case off != "":
		return off, nil
	case f.inVerdict:
		return gate.Disabled, nil
	case !f.Gate.HasModel():
		return gate.NoModel, nil
	}
	return f.gather(ctx, d, scope)
}

// Compose gives what a decision would put to the gate, whatever is switched off. It is nil if its `when` is false.
func (in *Interpreter) Compose(ctx context.Context, d *dsl.Decision, args cty.Value) (*gate.Decision, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	f, scope := frame{run: &run{Interpreter: in, handBack: cancel}}, dsl.NewScope(&d.Decl, args)
	if reason, err := f.gather(ctx, d, scope); reason != "" || err != nil {
		return nil, err
	}
	asked, err := f.compose(d, scope)
	if err != nil {
		return nil, err
	}
	return &asked.Decision, nil
}

// gather tests a decision's condition and runs its read-only steps.
func (f frame) gather(ctx context.Context, d *dsl.Decision, scope *dsl.Scope) (gate.Reason, error) {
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
