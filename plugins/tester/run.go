package tester

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

const (
	maxExtraRounds       = 2 // that Pilot may grant
	failuresBeforeReview = 2
	// idleTurnsInStall is how many of the model's replies in a row may achieve nothing new.
	idleTurnsInStall = 6
	snapshotSize     = 8000
)

type runArgs struct {
	Scenario qa.Scenario `json:"scenario"`
	Plan     string      `json:"plan,omitempty"`
	Marker   string      `json:"marker,omitempty" jsonschema:"goes into the names of the data that the scenario makes"`
	Budget   qa.Budget   `json:"budget,omitzero"`
	Resume   *progress   `json:"resume,omitempty" jsonschema:"where tester.replay stopped"`
}

// trial is one scenario under way.
type trial struct {
	runArgs
	role     string // in the report
	offer    offer
	history  history
	ledger   ledger
	log      []string // each step as a model reads it
	guidance string
	focus    string // what the model last asked to find
	ending   string // why Tester stopped; "" while it goes on
	refused  string // why the rules refused a step, unless another has taken effect since
	aim      *aim   // the control of the move being replayed

	achieved    map[string]bool // each effect seen so far; a stall is a run of turns that add none
	failures    int             // in a row
	sinceReview int
}

func newTrial(role string, in runArgs) *trial {
	return &trial{runArgs: in, role: role, ledger: newLedger(in.Scenario), achieved: map[string]bool{}}
}

func run(ctx context.Context, in runArgs) (qa.Result, error) {
	budget, usual := &in.Budget, qa.DefaultBudget
	budget.Steps, budget.Seconds = cmp.Or(budget.Steps, usual.Steps), cmp.Or(budget.Seconds, usual.Seconds)
	budget.Tokens, budget.ReviewEvery = cmp.Or(budget.Tokens, usual.Tokens), cmp.Or(budget.ReviewEvery, usual.ReviewEvery)
	t := newTrial("tester", in)
	if in.Resume != nil {
		t.resume(*in.Resume)
	}
	if err := t.prepare(ctx); err != nil {
		return qa.Result{}, err
	}

	// The verdict is outside the time budget.
	working, cancel := context.WithTimeout(ctx, time.Duration(budget.Seconds)*time.Second)
	defer cancel()
	for round := 0; ; round++ {
		spent, err := t.work(working)
		if working.Err() != nil && ctx.Err() == nil {
			spent, t.ending = true, fmt.Sprintf("The time budget of %d s ran out.", budget.Seconds)
		} else if err != nil {
			return qa.Result{}, err
		}
		verdict, err := sdk.Call[qa.Verdict](ctx, "pilot.verdict", qa.Case{
			Scenario: in.Scenario, Outcomes: t.ledger.outcomes, Steps: t.digestOfLog(), FailedAssertions: t.ledger.failed,
			BlockedWrites: t.history.BlockedWrites, Refused: t.refused, Ending: t.ending, MayContinue: !spent && round < maxExtraRounds,
		})
		if settled, stands := t.failure(); in.Resume != nil && verdict.Status == qa.Skipped && stands {
			verdict = settled // the recording shows that the scenario is possible
		}
		if err != nil || !verdict.Continue {
			return t.result(verdict), err
		}
		t.guidance, t.ending = verdict.Reason, ""
	}
}

func (t *trial) result(verdict qa.Verdict) qa.Result {
	return qa.Result{Status: verdict.Status, Reason: verdict.Reason, Outcomes: t.ledger.outcomes, Steps: t.digestOfLog()}
}

func (t *trial) prepare(ctx context.Context) error {
	slots, err := sdk.Call[llm.Slots](ctx, "chat.slots", struct{}{})
	if err != nil {
		return err
	}
	status, err := sdk.RunStatus(ctx)
	if err != nil {
		return err
	}
	t.offer = offer{Vision: slots.Vision, Judge: status.Judge}
	t.history.page, err = sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{})
	return err
}

// work takes turns until Tester has an ending. It reports whether that is a spent budget.
func (t *trial) work(ctx context.Context) (spent bool, err error) {
	for idle := 0; t.ending == ""; {
		status, err := sdk.RunStatus(ctx)
		switch {
		case err != nil:
			return false, err
		case len(t.log) >= t.Budget.Steps:
			t.ending = fmt.Sprintf("The budget of %d steps ran out.", t.Budget.Steps)
			return true, nil
		case status.ChatTokens >= t.Budget.Tokens:
			t.ending = fmt.Sprintf("The budget of %d tokens ran out.", t.Budget.Tokens)
			return true, nil
		case idle >= idleTurnsInStall:
			t.ending = fmt.Sprintf("Tester stalled: %d replies in a row achieved nothing new.", idle)
			return false, nil
		}
		before := len(t.achieved)
		if err := t.turn(ctx); err != nil {
			return false, err
		}
		if idle++; len(t.achieved) > before {
			idle = 0
		}
	}
	return false, nil
}

// turn gets one reply from the model and carries out its calls, up to the first that fails.
func (t *trial) turn(ctx context.Context) error {
	if err := t.review(ctx); err != nil {
		return err
	}
	now, err := t.situation(ctx)
	if err != nil {
		return err
	}
	next, err := sdk.Call[calls](ctx, "tester.next_steps", now)
	if err != nil {
		return err
	}
	if len(next.Calls) == 0 {
		return t.record(ctx, qa.Step{Action: "reply", Result: "The reply called no tool. Call one.", Failed: true})
	}
	tools := t.tools(t.offer)
	for _, call := range next.Calls {
		step, err := tools.Run(ctx, llm.ToolCall{Name: call.Tool, Arguments: call.Arguments})
		if sdk.Failed(err) {
			step.Action, step.Result, step.Failed = cmp.Or(step.Action, call.Tool+" "+call.Arguments), err.Error(), true
		} else if err != nil {
			return err
		}
		if err := t.record(ctx, step); err != nil || step.Failed || t.ending != "" || len(t.log) >= t.Budget.Steps {
			return err
		}
	}
	return nil
}

func (t *trial) record(ctx context.Context, step qa.Step) error {
	step.Role = t.role
	t.log = append(t.log, fmt.Sprintf("%d. %s", len(t.log)+1, step))
	t.sinceReview++
	if t.failures++; !step.Failed {
		t.failures = 0
	}
	return qa.Record(ctx, step)
}

func (t *trial) review(ctx context.Context) error {
	forced := t.failures >= failuresBeforeReview
	if !forced && t.sinceReview < t.Budget.ReviewEvery {
		return nil
	}
	advice, err := sdk.Call[qa.Guidance](ctx, "pilot.review", qa.Review{Scenario: t.Scenario, RecentSteps: t.recentSteps(), Forced: forced})
	t.guidance, t.failures, t.sinceReview = advice.Guidance, 0, 0
	return err
}

func (t *trial) situation(ctx context.Context) (situation, error) {
	now := situation{Scenario: t.Scenario, Plan: t.Plan, Marker: t.Marker, Offer: t.offer, Steps: t.digestOfLog(), Guidance: t.guidance}
	for _, outcome := range t.ledger.outcomes {
		now.Outcomes = append(now.Outcomes, outcome.Status)
	}
	var err error
	if now.Knowledge, err = sdk.Call[string](ctx, "qa.knowledge", qa.KnowledgeArgs{URL: t.history.page.URL, Heading: t.history.page.Heading}); err != nil {
		return now, err
	}
	now.Page, err = sdk.Call[web.Snapshot](ctx, "browser.snapshot", web.SnapshotArgs{MaxChars: snapshotSize, Focus: t.focus})
	return now, err
}

func (t *trial) recentSteps() []string { return t.log[max(0, len(t.log)-8):] }

// digestOfLog keeps requests bounded: the recent steps whole, and some before them without their results.
func (t *trial) digestOfLog() []string {
	const earlierSteps = 30
	recent := t.recentSteps()
	earlier := t.log[:len(t.log)-len(recent)]
	var digest []string
	for _, line := range earlier[max(0, len(earlier)-earlierSteps):] {
		action, result, _ := strings.Cut(line, " → ")
		digest = append(digest, fmt.Sprintf("%.80s → %.30s", action, result))
	}
	return append(digest, recent...)
}
