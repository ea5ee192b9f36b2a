package dsl

// seal marks every flow and action that leads to a verdict, and reports each
// decision that could skip a verdict, an assertion or a question to a person.
func (c *compiler) seal(program *Program) {
	callers := map[*Action][]*Action{}
	var sealed []*Action
	for _, action := range c.actions {
		if action.Verdict || action.Sealed {
			action.Sealed, sealed = true, append(sealed, action)
		}
		if action.Decision != nil { // which may not call sealed actions at all
			continue
		}
		for _, callee := range program.Callees(action) {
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
		for _, step := range action.Steps() {
			if step.Action != nil && step.Action.Sealed {
				c.report(step.actionRange, "Sealed action in a decision", "%s gives a verdict, or calls an action that does, so an answer may not decide whether it runs. Call it from the flow, outside the decision.", step.Action.Name)
			}
		}
	}
}
