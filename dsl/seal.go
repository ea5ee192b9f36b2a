package dsl

import "slices"

// seal marks every flow and action that leads to a verdict, and reports each
// decision that could skip a verdict, an assertion or a question to a person.
func (c *compiler) seal() {
	callers := map[*Action][]*Action{}
	var sealed []*Action
	for _, action := range c.actions {
		if action.Verdict {
			action.Sealed, sealed = true, append(sealed, action)
		}
		for _, callee := range c.callees(action) {
			callers[callee] = append(callers[callee], action)
		}
	}
	for i := 0; i < len(sealed); i++ {
		for _, caller := range callers[sealed[i]] {
			if !caller.Sealed {
				caller.Sealed, sealed = true, append(sealed, caller)
			}
		}
	}

	for _, action := range c.declared {
		d := action.Decision
		if d == nil {
			continue
		}
		switch {
		case d.Before == nil:
		case d.Before.Sealed:
			c.report(d.before.Expr.Range(), "Decision before a sealed action", "%s gives a verdict, or calls an action that does, so no shortcut may skip it. Put the decision before another stage.", d.Before.Name)
		case d.Before.Check:
			c.report(d.before.Expr.Range(), "Decision before a check", "%s is an assertion or a question to a person, so no shortcut may skip it. Put the decision before another action.", d.Before.Name)
		}
		for _, step := range slices.Concat(d.Sources, d.Approve.steps(), d.Fallback.steps()) {
			if step.Action != nil && step.Action.Sealed {
				c.report(step.actionRange, "Sealed action in a decision", "%s gives a verdict, or calls an action that does, so an answer may not decide whether it runs. Call it from the flow, outside the decision.", step.Action.Name)
			}
		}
	}
}

// callees leaves out those of decisions, which may not call sealed actions at all.
func (c *compiler) callees(action *Action) []*Action {
	var callees []*Action
	if action.Flow != nil {
		for _, step := range action.Flow.steps() {
			callees = append(callees, step.Action)
		}
	}
	if len(action.Calls) > 0 {
		for name, callee := range c.actions {
			if action.MayCall(name) {
				callees = append(callees, callee)
			}
		}
	}
	return callees
}
