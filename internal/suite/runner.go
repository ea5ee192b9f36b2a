package suite

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/report"
)

// Runner takes one suite through its units, and keeps the report and the recordings.
type Runner struct {
	Play     Play
	Mask     func(string) string
	Parallel int
	Update   bool                // a pass replaces a recording that is there
	Observe  func(report.Update) // may be nil

	work   *Work
	mu     sync.Mutex // guards the report's own fields, and Observe
	report *report.Suite
	takes  []Take // one for each of its scenarios
}

// Run gives every selected scenario a result, also when the context ends. The report's status is not set.
func (r *Runner) Run(ctx context.Context, work *Work) *report.Suite {
	r.work, r.report = work, &report.Suite{
		URL: r.Mask(work.Site), Marker: work.Marker, Started: time.Now(), Scenarios: []report.Scenario{}, Errors: []string{}, Shard: work.shard,
	}
	var titles []string
	for _, p := range work.plans {
		for _, s := range p.Scenarios {
			text := scenarioText(s, r.expand)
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
	r.takes = make([]Take, len(titles))
	r.tell(report.Update{Kind: report.Selected, Titles: titles})

	slots, first := make(chan struct{}, max(1, r.Parallel)), 0
	var running sync.WaitGroup
	for _, p := range work.plans {
		r.startPlan(ctx, p, first, slots, &running)
		first += len(p.Scenarios)
	}
	running.Wait()

	r.report.CollectDecisions()
	r.report.Seconds, r.report.Interrupted = time.Since(r.report.Started).Seconds(), ctx.Err() != nil
	return r.report
}

func (r *Runner) expand(text string) string { return r.Mask(r.work.expand(text)) }

func (r *Runner) tell(update report.Update) {
	if r.Observe != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Observe(update)
	}
}

// note adds what belongs to no one scenario.
func (r *Runner) note(usage report.Usage, errors ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Usage.Add(usage)
	r.report.Errors = append(r.report.Errors, errors...)
}

// startPlan returns once all the plan's scenarios have a slot. A plan with hooks runs alone, since they change the site.
func (r *Runner) startPlan(ctx context.Context, p plan.Plan, first int, slots chan struct{}, running *sync.WaitGroup) {
	var setup report.Scenario
	if len(p.Setup)+len(p.Teardown) > 0 {
		if running.Wait(); ctx.Err() != nil {
			return
		}
		defer func() {
			running.Wait()
			if teardown := r.playHooks(context.WithoutCancel(ctx), p, nil, p.Teardown); teardown.Status != "" {
				r.note(report.Usage{}, fmt.Sprintf("%s:%d: the teardown did not end: %s", p.File, p.Line, teardown.Reason))
			}
		}()
		setup = r.playHooks(ctx, p, p.Setup, nil)
	}
	for i, s := range p.Scenarios {
		if slots <- struct{}{}; ctx.Err() != nil {
			<-slots
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			r.runScenario(ctx, first+i, p.File, s, setup)
		})
	}
}

func (r *Runner) playHooks(ctx context.Context, p plan.Plan, setup, teardown []plan.Hook) report.Scenario {
	if len(setup)+len(teardown) == 0 {
		return report.Scenario{}
	}
	played := r.Play(ctx, Unit{File: p.File, OfPlan: true, Scenario: plan.Scenario{URL: p.URL, Line: p.Line, Setup: setup, Teardown: teardown}}, func(report.Update) {})
	r.note(played.Result.Usage, played.Errors...)
	return played.Result
}

// runScenario ends as the plan's setup did, if that has a status.
func (r *Runner) runScenario(ctx context.Context, index int, file string, s plan.Scenario, setup report.Scenario) {
	onDisk, played := r.work.stored[spot{file, s.Line}], Broken(setup.Reason)
	if setup.Status == "" {
		unit := Unit{File: file, Scenario: s, Fingerprint: r.work.fingerprint(s), Lack: onDisk.lack}
		if r.work.Replay {
			unit.Recording = onDisk.recording
		}
		played = r.Play(ctx, unit, func(update report.Update) {
			update.Scenario = index
			r.tell(update)
		})
	}
	result, got := &r.report.Scenarios[index], played.Result
	result.Status, result.Reason, result.Seconds, result.Usage, result.Replay = got.Status, got.Reason, got.Seconds, got.Usage, got.Replay
	if result.Timeline = append(result.Timeline, got.Timeline...); got.Outcomes != nil {
		result.Outcomes = got.Outcomes
	}
	if r.takes[index] = played.Take; result.Status == report.Passed && !r.work.Strict {
		r.keep(result, onDisk, played.Take)
	}
	r.note(got.Usage, played.Errors...)
	r.tell(report.Update{Kind: report.Finished, Scenario: index, Result: *result})
}

// keep writes the recording of a pass, if the scenario has none or the suite updates them.
func (r *Runner) keep(result *report.Scenario, onDisk *stored, take Take) {
	if !r.Update && (onDisk.recording != nil || onDisk.broken) || onDisk.recording != nil && onDisk.recording.Equal(take.Recording) {
		return
	}
	if take.Unfit != "" {
		result.NotRecorded = take.Unfit
	} else if err := take.Recording.Write(onDisk.path); err == nil {
		result.Recorded = onDisk.path
	} else if result.NotRecorded = err.Error(); r.Update {
		r.note(report.Usage{}, fmt.Sprintf("%s was not updated: %v", onDisk.path, err))
	}
}
