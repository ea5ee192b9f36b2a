package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/knowledge"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

const (
	// overtime is what a scenario gets beyond its time budget, for signing in, the plan and the verdict.
	overtime  = 5 * time.Minute
	hookLimit = 5 * time.Minute
)

// Player runs the units of one order in a browser. It is safe for concurrent units.
type Player struct {
	Order
	Interpreter *interp.Interpreter
	Browser     *browser.Browser
	Knowledge   *knowledge.Base
	Book        logbook.Book // for files that flows save
	Budget      qa.Budget
	Heal        bool // models may take over at a replay's miss

	accounts sync.Map // credentials to *account
	setups   sync.Map // a plan's spot to the browser context of its setup, which its teardown gets. They end with the browser.
}

// Play is a [Play].
func (p *Player) Play(ctx context.Context, unit Unit, observe func(report.Update)) Played {
	s := unit.Scenario
	t := &trial{Player: p, url: s.URL, tell: observe, started: time.Now(), result: &report.Scenario{}}
	t.session = desk.NewLocal(p.Browser.NewSession(browser.SessionOptions{AllowedOrigins: []string{p.Site}, ReadOnly: p.ReadOnly}))
	if unit.OfPlan {
		kept, _ := p.setups.LoadOrStore(spot{unit.File, s.Line}, t.session)
		t.session = kept.(*desk.Local)
	}
	observe(report.Update{Kind: report.Started})

	err := t.setUp(ctx, s.Setup)
	if err == nil && !unit.OfPlan {
		err = t.play(ctx, unit)
	}
	if err != nil && ctx.Err() == nil && !unit.OfPlan {
		t.record(ctx, qa.Step{Role: "engine", Action: "run", Result: err.Error(), Failed: true})
	}
	failures := t.tearDown(ctx, unit.File, s.Teardown)
	if !unit.OfPlan || len(s.Teardown) > 0 {
		t.session.Close()
	}
	switch result := t.result; {
	case err == nil:
	case ctx.Err() != nil:
		result.Status, result.Reason = report.Error, "The suite was interrupted."
	case action.Classify(err).Status == action.Unknown:
		result.Status, result.Reason = report.Unverified, err.Error()
	default:
		result.Status, result.Reason = report.Error, err.Error()
	}
	t.result.Seconds = time.Since(t.started).Seconds()
	return Played{Result: *t.result, Errors: failures, Take: t.take}
}

func (p *Player) expand(text string) string { return p.Interpreter.Decoder.Mask(p.Order.expand(text)) }

// judge runs the flow qa or replay, and takes its verdict.
func (t *trial) judge(ctx context.Context, flow string, inputs map[string]any) error {
	limit := time.Duration(cmp.Or(t.Budget.Seconds, qa.DefaultBudget.Seconds))*time.Second + overtime
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the scenario did not end within %s", limit))
	defer cancel()
	// Untrusted from the first page on: a plan's URL does not widen the allowed origins.
	raw, err := t.runFlow(desk.Untrusted(ctx), flow, inputs)
	if err != nil {
		return err
	}
	var verdict qa.Result
	if err := json.Unmarshal(raw, &verdict); err != nil {
		return err
	}
	switch verdict.Status {
	case qa.Passed, qa.Failed, qa.Skipped, qa.Unverified, qa.Error:
		t.result.Status, t.result.Reason, t.result.Outcomes = verdict.Status, verdict.Reason, verdict.Outcomes
		return nil
	}
	return fmt.Errorf("the flow %s gave the status %q, which is not a verdict", flow, verdict.Status)
}

func (t *trial) setUp(ctx context.Context, hooks []plan.Hook) error {
	for _, hook := range hooks {
		if err := t.runHook(ctx, "setup", hook); err != nil {
			return err
		}
	}
	return nil
}

// tearDown runs every hook, whatever has happened.
func (t *trial) tearDown(ctx context.Context, file string, hooks []plan.Hook) (failures []string) {
	for _, hook := range hooks {
		if err := t.runHook(context.WithoutCancel(ctx), "teardown", hook); err != nil {
			failures = append(failures, fmt.Sprintf("%s:%d: %v", file, hook.Line, err))
		}
	}
	return failures
}

func (t *trial) runHook(ctx context.Context, role string, hook plan.Hook) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hookLimit, fmt.Errorf("it did not end within %s", hookLimit))
	defer cancel()
	if err := checkHook(t.Interpreter.Program, hook.Flow); err != nil { // a unit may have come from elsewhere
		return err
	}
	inputs := map[string]any{}
	for name, value := range map[string]string{"url": t.url, "marker": t.Marker} {
		if t.Interpreter.Program.Actions["flow."+hook.Flow].Param(name) != nil {
			inputs[name] = value
		}
	}
	if _, err := t.runFlow(ctx, hook.Flow, inputs); err != nil {
		return fmt.Errorf("the %s flow %q failed: %v", role, hook.Flow, err) //nolint:errorlint // whatever its status, this is an error
	}
	t.record(ctx, qa.Step{Role: role, Action: hook.Flow})
	return nil
}
