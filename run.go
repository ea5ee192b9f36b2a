package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/values"
)

// Inputs are a flow's inputs by name: values that encoding/json can write, or [Text].
type Inputs = map[string]any

// Text is an input as a person typed it. For a string input it is the string;
// for any other it is read as JSON, so 3, true and ["a", "b"] all work.
type Text = values.Text

// RunOption changes one run.
type RunOption func(*runSettings)

type runSettings struct {
	interp.User
	untrusted bool
}

func settingsOf(options []RunOption) (settings runSettings) {
	for _, option := range options {
		option(&settings)
	}
	return settings
}

// Observe reports a run's events as they happen, one at a time.
func Observe(observe func(Event)) RunOption {
	return func(s *runSettings) { s.Observe = observe }
}

// Confirm puts a run's questions to the user. Without it, a run that needs consent hands back.
func Confirm(ask func(ctx context.Context, prompt string) (bool, error)) RunOption {
	return func(s *runSettings) { s.Confirm = ask }
}

// Ask gets the user's text for human.ask, which must be one of the options if there are any. Without it, such a run hands back.
func Ask(ask func(ctx context.Context, prompt string, options []string) (string, error)) RunOption {
	return func(s *runSettings) { s.Ask = ask }
}

// Consented gives the user's consent to every move of a run.
func Consented() RunOption { return func(s *runSettings) { s.Consented = true } }

// Untrusted is for inputs that a model chose. The run is held to the origins that
// are allowed already, and can upload only from the upload folder.
func Untrusted() RunOption { return func(s *runSettings) { s.untrusted = true } }

// Run runs a flow in a browser context of its own. A full name, such as
// "decision.route", runs that action instead.
//
// The error is for a wrong name or wrong inputs, when nothing has run. Every
// other ending, cancellation too, is in the result.
func (p *Project) Run(ctx context.Context, flow string, inputs Inputs, options ...RunOption) (*Result, error) {
	target, args, err := p.prepare(flow, inputs)
	if err != nil {
		return nil, err
	}
	session := p.newSession("run")
	defer session.Close()
	return session.run(ctx, target, args, options), nil
}

func (p *Project) prepare(flow string, inputs Inputs) (*dsl.Action, cty.Value, error) {
	target, err := p.Find(flow)
	if err != nil {
		return nil, cty.NilVal, err
	}
	args, err := p.interpreter.Decoder.Inputs(inputs, target)
	return target, args, err
}

func (s *Session) run(ctx context.Context, target *dsl.Action, args cty.Value, options []RunOption) *Result {
	settings := settingsOf(options)
	if ctx = s.enter(ctx); settings.untrusted {
		ctx = desk.Untrusted(ctx)
	}
	return resultOf(ctx, s.project.interpreter.Run(ctx, target, args, settings.User))
}

// enter gives the context in which actions use the session.
func (s *Session) enter(ctx context.Context) context.Context {
	return logbook.With(desk.With(ctx, s.desk), s.book)
}

func resultOf(ctx context.Context, outcome interp.Outcome) *Result {
	result := &Result{Status: OK, Result: outcome.Result, Decisions: outcome.Decisions, Usage: outcome.Usage}
	if failure := outcome.Err; failure != nil {
		result.Status, result.Message, result.Reason = failure.Status, failure.Message, failure.Code
		if failure.Status == action.Broke && ctx.Err() != nil {
			result.Reason = ReasonInterrupted
		}
	}
	return result
}

// Find gives a flow by its name, or any action by its full name.
func (p *Project) Find(name string) (*dsl.Action, error) {
	actions := p.interpreter.Program.Actions
	for _, full := range [...]string{"flow." + name, name} {
		if target := actions[full]; target != nil {
			return target, nil
		}
	}
	if actions["decision."+name] != nil {
		return nil, fmt.Errorf("%q is a decision, not a flow; run it as decision.%s", name, name)
	}
	return nil, fmt.Errorf("there is no flow %q in the project's flows/ folder or among the built-in ones. %s", name, dsl.Suggest(name, slices.Values(p.interpreter.Program.FlowNames())))
}
