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

// Runner runs one suite.
type Runner struct {
	Interpreter *interp.Interpreter
	Browser     *browser.Browser
	Book        logbook.Book // for files that flows save
	Budget      qa.Budget
	Parallel    int
	ReadOnly    bool
	Replay      Replay
	Observe     func(report.Update) // may be nil

	work     *Work
	accounts sync.Map   // credentials to *account
	mu       sync.Mutex // guards the report's own fields, and Observe
	report   *report.Suite
	takes    []take // one for each of its scenarios
}

// Run gives every selected scenario a result, also when the context ends. The report's status is not set.
func (r *Runner) Run(ctx context.Context, work *Work) *report.Suite {
	mask := r.Interpreter.Decoder.Mask
	r.work, r.report = work, &report.Suite{
		URL: mask(work.site), Marker: work.marker, Started: time.Now(), Scenarios: []report.Scenario{}, Errors: []string{}, Shard: work.shard,
	}
	var titles []string
	for _, p := range work.plans {
		for _, s := range p.Scenarios {
			text := work.scenario(s, r.expand)
			entry := report.Scenario{
				Title: text.Title, Plan: r.expand(p.Title), File: p.File, Line: s.Line, Timeline: []report.Entry{},
				Status: report.Error, Reason: "Not run: the suite was interrupted.",
			}
			for _, outcome := range text.Expected {
				entry.Outcomes = append(entry.Outcomes, report.Outcome{Text: outcome, Status: report.Unverified, Assertions: []report.Assertion{}})
			}
			r.report.Scenarios, titles = append(r.report.Scenarios, entry), append(titles, text.Title)
		}
	}
	r.takes = make([]take, len(titles))
	r.tell(report.Update{Kind: report.Selected, Titles: titles})

	slots, first := make(chan struct{}, max(1, r.Parallel)), 0
	var running sync.WaitGroup
	for _, p := range work.plans {
		r.startPlan(ctx, p, first, slots, &running)
		first += len(p.Scenarios)
	}
	running.Wait()

	for _, scenario := range r.report.Scenarios {
		r.report.Usage.Add(scenario.Usage)
	}
	r.report.CollectDecisions()
	r.report.Seconds, r.report.Interrupted = time.Since(r.report.Started).Seconds(), ctx.Err() != nil
	return r.report
}

func (r *Runner) expand(text string) string { return r.Interpreter.Decoder.Mask(r.work.expand(text)) }

func (r *Runner) tell(update report.Update) {
	if r.Observe != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Observe(update)
	}
}

func (r *Runner) addError(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Errors = append(r.report.Errors, text)
}

// startPlan returns once all the plan's scenarios have a slot. A plan with hooks runs alone, since they change the site.
func (r *Runner) startPlan(ctx context.Context, p plan.Plan, first int, slots chan struct{}, running *sync.WaitGroup) {
	var setupErr error
	if len(p.Setup)+len(p.Teardown) > 0 {
		if running.Wait(); ctx.Err() != nil {
			return
		}
		hooks := r.newTrial(-1, &report.Scenario{}, p.URL)
		defer func() {
			running.Wait()
			hooks.tearDown(ctx, p.File, p.Teardown)
			hooks.session.Close()
			r.report.Usage.Add(hooks.result.Usage)
		}()
		setupErr = hooks.setUp(ctx, p.Setup)
	}
	for i, s := range p.Scenarios {
		if slots <- struct{}{}; ctx.Err() != nil {
			<-slots
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			r.runScenario(ctx, first+i, p.File, s, setupErr)
		})
	}
}

func (r *Runner) runScenario(ctx context.Context, index int, file string, s plan.Scenario, err error) {
	result := &r.report.Scenarios[index]
	t := r.newTrial(index, result, s.URL)
	r.tell(report.Update{Kind: report.Started, Scenario: index})
	if err == nil {
		if err = t.setUp(ctx, s.Setup); err == nil {
			err = t.play(ctx, file, s)
		}
		if err != nil && ctx.Err() == nil {
			t.record(ctx, qa.Step{Role: "engine", Action: "run", Result: err.Error(), Failed: true})
		}
		t.tearDown(ctx, file, s.Teardown)
	}
	t.session.Close()
	switch {
	case err == nil:
	case ctx.Err() != nil:
		result.Reason = "The suite was interrupted."
	case action.Classify(err).Status == action.Unknown:
		result.Status, result.Reason = report.Unverified, err.Error()
	default:
		result.Reason = err.Error()
	}
	result.Seconds = time.Since(t.started).Seconds()
	r.tell(report.Update{Kind: report.Finished, Scenario: index, Result: *result})
}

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
func (t *trial) tearDown(ctx context.Context, file string, hooks []plan.Hook) {
	for _, hook := range hooks {
		if err := t.runHook(context.WithoutCancel(ctx), "teardown", hook); err != nil {
			t.addError(fmt.Sprintf("%s:%d: %v", file, hook.Line, err))
		}
	}
}

func (t *trial) runHook(ctx context.Context, role string, hook plan.Hook) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hookLimit, fmt.Errorf("it did not end within %s", hookLimit))
	defer cancel()
	inputs := map[string]any{}
	for name, value := range map[string]string{"url": t.url, "marker": t.work.marker} {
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
