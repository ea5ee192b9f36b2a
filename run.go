package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
)

// Inputs are a flow's inputs by name: values that encoding/json can write, or [Text].
type Inputs map[string]any

// Text is an input as a person typed it. For a string input it is the string;
// for any other it is read as JSON, so 3, true and ["a", "b"] all work.
type Text string

// RunOption changes one run.
type RunOption func(*runSettings)

type runSettings struct {
	observe func(Event)
}

// Observe reports a run's events as they happen, one at a time.
func Observe(observe func(Event)) RunOption {
	return func(s *runSettings) { s.observe = observe }
}

// Run runs a flow in a browser context of its own. A full name, such as
// "decision.route", runs that action instead.
//
// The error is for a wrong name or wrong inputs, when nothing has run. Every
// other ending, cancellation too, is in the result.
func (p *Project) Run(ctx context.Context, flow string, inputs Inputs, options ...RunOption) (*Result, error) {
	var settings runSettings
	for _, option := range options {
		option(&settings)
	}
	target, err := p.find(flow)
	if err != nil {
		return nil, err
	}
	args, err := p.bind(target, inputs)
	if err != nil {
		return nil, err
	}

	session := p.browser.NewSession(browser.SessionOptions{})
	defer session.Close()
	outcome := p.interpreter.Run(browser.WithSession(ctx, session), target, args, settings.observe)

	result := &Result{Status: OK, Result: outcome.Result, Decisions: outcome.Decisions, Usage: outcome.Usage}
	if failure := outcome.Err; failure != nil {
		result.Status, result.Message, result.Reason = failure.Status, failure.Message, failure.Code
		if failure.Status == action.Broke && ctx.Err() != nil {
			result.Reason = ReasonInterrupted
		}
	}
	return result, nil
}

func (p *Project) find(name string) (*dsl.Action, error) {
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

func (p *Project) bind(target *dsl.Action, inputs Inputs) (cty.Value, error) {
	plain := make(map[string]any, len(inputs))
	for name, value := range inputs {
		plain[name] = value
		text, typed := value.(Text)
		param := target.Param(name)
		switch {
		case !typed || param == nil || param.Type == cty.String:
		case json.Valid([]byte(text)):
			plain[name] = json.RawMessage(text)
		case param.Type == cty.Bool && json.Valid([]byte(strings.ToLower(string(text)))):
			plain[name] = json.RawMessage(strings.ToLower(string(text)))
		case param.Type != cty.DynamicPseudoType:
			return cty.NilVal, fmt.Errorf(`the input %q is of type %s, so write it as JSON, such as 2.5, true or ["a", "b"]`, name, dsl.TypeName(param.Type))
		}
	}
	encoded, err := json.Marshal(plain)
	if err != nil {
		return cty.NilVal, fmt.Errorf("the inputs of %s: %w", target.Name, err)
	}
	return p.interpreter.Decoder.Args(encoded, target)
}
