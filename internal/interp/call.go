package interp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/values"
)

// MaxDepth bounds the nesting of calls. Only plugins can form a cycle.
const MaxDepth = 64

// frame is what a call inherits from its callers. It is passed by value.
type frame struct {
	*run
	switches  gate.Switches
	trials    []dsl.Trials // of the enclosing flows that have any
	depth     int
	inVerdict bool
	// deciding lists the decisions with `before` that are under way. A call of
	// their action goes on after them.
	deciding []*dsl.Decision
}

// call runs the next decision before an action or, if none is left, the action.
func (f frame) call(ctx context.Context, target *dsl.Action, args cty.Value) (cty.Value, error) {
	if ctx.Err() != nil {
		return cty.NilVal, context.Cause(ctx)
	}
	if f.depth++; f.depth > MaxDepth {
		return cty.NilVal, action.Invalid("calls are nested more than %d deep at %s; look for an action that calls itself", MaxDepth, target.Name)
	}
	if next := f.nextDecision(target); next != nil {
		return f.call(ctx, next.Action, args)
	}
	if f.Intercept != nil {
		if result, err := f.Intercept(target, args); err != nil {
			return cty.NilVal, f.admit(err)
		} else if result != cty.NilVal {
			return result, nil
		}
	}
	switch {
	case target.Flow != nil:
		return f.flow(ctx, target.Flow, args)
	case target.Decision != nil:
		return f.decide(ctx, target.Decision, args)
	}
	return f.invoke(ctx, target, args)
}

func (f frame) nextDecision(target *dsl.Action) *dsl.Decision {
	if f.inVerdict {
		return nil
	}
	next := 0
	for _, underWay := range f.deciding {
		next = max(next, slices.Index(target.Decisions, underWay)+1)
	}
	for _, d := range target.Decisions[next:] {
		// Not even its fallback may run, since that is the plugin's to write too.
		if !d.Guest || Off(d, f.switches) == "" {
			return d
		}
	}
	return nil
}

func (f frame) flow(ctx context.Context, flow *dsl.Flow, args cty.Value) (cty.Value, error) {
	f.switches = f.switches.Within(gate.Switches(flow.Switches))
	if flow.Trials.Modes != nil {
		f.trials = append(slices.Clip(f.trials), flow.Trials)
	}
	scope := dsl.NewScope(&flow.Decl, args)
	if err := f.statements(ctx, scope, flow.Statements); err != nil {
		return cty.NilVal, err
	}
	return evaluate(scope, flow.Result)
}

// invoke runs a built-in or plugin action.
func (f frame) invoke(ctx context.Context, target *dsl.Action, args cty.Value) (cty.Value, error) {
	encoded, err := values.ToJSON(args)
	if err != nil {
		return cty.NilVal, action.Invalid("the arguments of %s cannot be sent: %v", target.Name, err)
	}
	f.inVerdict = f.inVerdict || target.Verdict
	raw, err := f.Actions[target.Name].Run(action.WithCaller(ctx, caller{f, target}), encoded)
	if err != nil {
		return cty.NilVal, f.admit(err)
	}
	result, err := f.Decoder.Value(raw, target.Result)
	if err != nil {
		return cty.NilVal, action.Break("wrong_result", "%s gave a result that does not fit the type that it declared: %v", target.Name, err)
	}
	return result, nil
}

// admit takes an action's error into the run: without secrets, and ending the run if it hands back.
func (f frame) admit(err error) error {
	failure := action.Classify(err)
	failure.Message = f.Decoder.Mask(failure.Message)
	if failure.Result != nil {
		result, err := f.Decoder.Value(failure.Result, cty.DynamicPseudoType)
		if failure.Result = nil; err == nil {
			failure.Result, _ = values.ToJSON(result) // it was JSON a moment ago
		}
	}
	if failure.Status == action.Unknown {
		f.handBack(failure)
	}
	return failure
}

// caller lets a running action call others, under the frame that it was called in.
type caller struct {
	frame  frame
	action *dsl.Action
}

func (c caller) Call(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	if !c.action.MayCall(name) {
		return nil, action.Break("undeclared", "%s called %s, which it did not declare; its plugin must list that among the action's calls", c.action.Name, name)
	}
	target := c.frame.Program.Actions[name]
	if target == nil {
		return nil, action.Invalid("%s called %s, which does not exist. %s", c.action.Name, name, dsl.Suggest(name, maps.Keys(c.frame.Program.Actions)))
	}
	bound, err := c.frame.Decoder.Args(args, target)
	if err != nil {
		return nil, action.Invalid("%s made a wrong call: %v", c.action.Name, err)
	}
	result, err := c.frame.traced(ctx, target, bound)
	if err != nil {
		return nil, err
	}
	return values.ToJSON(result)
}

func (c caller) Progress(message string) {
	c.frame.emit(Event{Kind: Progress, Text: c.action.Name + ": " + c.frame.Decoder.Mask(message)})
}
