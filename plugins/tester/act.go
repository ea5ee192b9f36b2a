package tester

import (
	"context"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// effect is what an input may do to the application.
type effect int

const (
	changes   effect = iota
	navigates        // it loads a page anew
	looks
)

// input is one browser action that Tester is about to make.
type input struct {
	what    string // for the log
	action  string // without "browser."
	args    any
	effect  effect
	setsOff []web.Control // for flow.permit
	confirm bool          // it accepts a native dialog
	typed   string
	move    qa.Move     // for the recording, which gets its page and target later
	control web.Control // if it is aimed at one
}

func (t *trial) act(ctx context.Context, do input) (qa.Step, error) {
	step := qa.Step{Action: do.what}
	calledFor := false
	for _, control := range do.setsOff {
		consequential, err := t.permit(ctx, control)
		if err != nil {
			return step, err
		}
		calledFor = calledFor || consequential
	}
	if do.confirm && !calledFor && !confirming.in(t.Scenario.Instructions()) {
		t.refused = "The scenario does not call for confirming a dialog. Nothing was clicked."
		return step, sdk.Fail("not_permitted", "%s", t.refused)
	}
	return t.perform(ctx, do, func() (web.Outcome, error) { return sdk.Call[web.Outcome](ctx, "browser."+do.action, do.args) })
}

// permit fails for a consequential control that the scenario does not call for, and reports whether it is one.
func (t *trial) permit(ctx context.Context, control web.Control) (bool, error) {
	consequential, err := qa.Permit(ctx, control, t.Scenario.Instructions(), t.history.page)
	if sdk.Failed(err) {
		t.refused = err.Error()
	}
	return consequential, err
}

func (t *trial) perform(ctx context.Context, do input, send func() (web.Outcome, error)) (qa.Step, error) {
	step, before := qa.Step{Action: do.what}, t.history.page
	move, unrecordable, err := t.moveOf(ctx, do)
	if err != nil {
		return step, err
	}
	if err := t.history.checkpoint(ctx, do); err != nil {
		return step, err
	}
	t.ledger.verified = nil
	outcome, err := send()
	if err != nil {
		return step, err
	}
	t.history.note(do, outcome)
	if outcome.Changed {
		t.refused = ""
		t.achieved[do.what+" from "+before.Digest] = true
	}
	if outcome.Changes.Navigated {
		t.focus = ""
	}
	step.Result, step.ConsoleErrors, step.FailedRequests = strings.Join(outcome.Effects(), "\n"), outcome.ConsoleErrors, outcome.FailedRequests
	move.NewTab = len(outcome.NewTabs) > 0
	step.Moves, step.Unrecordable = []qa.Move{move}, unrecordable
	return step, nil
}
