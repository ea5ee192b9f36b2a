package tester

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

type replayArgs struct {
	Scenario qa.Scenario `json:"scenario"`
	Moves    []qa.Move   `json:"moves"`
	Heal     bool        `json:"heal" jsonschema:"ask which control stands for one that is gone"`
}

type replayed struct {
	Settled  bool      `json:"settled" jsonschema:"the result stands without Tester and Pilot"`
	Result   qa.Result `json:"result"`
	Progress progress  `json:"progress"`
}

// progress is what tester.run needs to go on where a replay stopped.
type progress struct {
	Log      []string     `json:"log"`
	History  history      `json:"history"`
	Outcomes []qa.Outcome `json:"outcomes"`
	Recorded [][]qa.Check `json:"recorded"`
	Rest     []string     `json:"rest" jsonschema:"the recorded moves that were not made"`
}

// player is a trial whose moves come from a recording. They pass the same permit and evidence rules as a model's.
type player struct {
	*trial
	heal, healed bool
}

func replay(ctx context.Context, in replayArgs) (out replayed, err error) {
	p := player{trial: newTrial("replay", runArgs{Scenario: in.Scenario}), heal: in.Heal}
	for _, move := range in.Moves {
		if move.Do != qa.DoVerify {
			continue
		}
		if move.Outcome < 1 || move.Outcome > len(in.Scenario.Expected) || len(move.Checks) == 0 {
			return out, fmt.Errorf("the recorded move %q needs checks, and an outcome from 1 to %d", move, len(in.Scenario.Expected))
		}
		p.ledger.recorded[move.Outcome-1] = move.Checks
	}
	if p.history.page, err = sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{}); err != nil {
		return out, err
	}

	rest := in.Moves
	for ; len(rest) > 0; rest = rest[1:] {
		step, err := p.play(ctx, rest[0])
		if sdk.Failed(err) {
			step = qa.Step{Action: rest[0].String(), Result: err.Error(), Failed: true}
		} else if err != nil {
			return out, err
		}
		step.Miss = step.Failed && len(p.ledger.failed) == 0
		if err := p.record(ctx, step); err != nil {
			return out, err
		}
		if step.Failed {
			break
		}
	}
	status, err := sdk.RunStatus(ctx)
	p.healed = p.healed || status.ChatTokens > 0 // signing in needed a model
	verdict, settled := p.verdict(len(rest) == 0)
	out = replayed{Settled: settled, Result: p.result(verdict)}
	out.Progress = progress{Log: p.log, History: p.history, Outcomes: p.ledger.outcomes, Recorded: p.ledger.recorded}
	for _, move := range rest {
		out.Progress.Rest = append(out.Progress.Rest, move.String())
	}
	return out, err
}

// verdict settles a replay that needed no help, and one in which an assertion failed: no model may overturn that.
func (p *player) verdict(complete bool) (verdict qa.Verdict, settled bool) {
	outcomes := p.ledger.outcomes
	passed := complete && len(outcomes) > 0 && !slices.ContainsFunc(outcomes, func(o qa.Outcome) bool { return o.Status != qa.Passed })
	if verdict, failed := p.failure(); !passed && failed {
		return verdict, true
	}
	if passed && !p.healed {
		return qa.Verdict{Status: qa.Passed, Reason: "Every recorded step fitted, and every recorded assertion held."}, true
	}
	return qa.Verdict{Status: qa.Unverified, Reason: "The recording does not fit as it is."}, false
}

// failure gives the verdict on a run that was kept from writing, or in which an outcome failed.
func (t *trial) failure() (verdict qa.Verdict, is bool) {
	if len(t.history.BlockedWrites) > 0 {
		return qa.NeedsToWrite(t.history.BlockedWrites[0]), true
	}
	if i := slices.IndexFunc(t.ledger.outcomes, func(o qa.Outcome) bool { return o.Status == qa.Failed }); i >= 0 {
		return qa.AssertionFailed(t.ledger.outcomes[i]), true
	}
	return qa.Verdict{}, false
}

// resume takes over from a replay. Its steps do not count against the budget.
func (t *trial) resume(from progress) {
	t.log, t.history = from.Log, from.History
	copy(t.ledger.outcomes, from.Outcomes)
	copy(t.ledger.recorded, from.Recorded)
	t.Budget.Steps += len(t.log)
	if len(from.Rest) == 0 {
		t.ending = "The recording was replayed to its end, with changes."
		return
	}
	t.Plan = "Your steps so far were replayed from a recording, until it no longer fitted. Go on from there. It would have gone on:\n- " + strings.Join(from.Rest, "\n- ")
}

// play makes one move. A failure that is not an assertion's is a miss.
func (p *player) play(ctx context.Context, move qa.Move) (qa.Step, error) {
	// This keeps the knowledge files' waits.
	if _, err := sdk.Call[string](ctx, "qa.knowledge", qa.KnowledgeArgs{URL: p.history.page.URL, Heading: p.history.page.Heading}); err != nil {
		return qa.Step{}, err
	}
	if move.Do == qa.DoVerify {
		return p.verifyAgain(ctx, move)
	}
	at, err := p.takeAim(ctx, move)
	if err != nil {
		return qa.Step{}, err
	}
	switch move.Do {
	case qa.DoClick:
		return p.click(ctx, clickArgs{target: at, Confirm: move.Confirm})
	case qa.DoType:
		return p.typeText(ctx, typeArgs{target: at, Text: move.Text})
	case qa.DoChoose:
		return p.choose(ctx, chooseArgs{target: at, Option: move.Text})
	case qa.DoHover:
		return p.hover(ctx, at)
	case qa.DoUpload:
		return p.upload(ctx, web.UploadArgs{Ref: at.Ref, Files: move.Files})
	case qa.DoPress:
		return p.press(ctx, pressArgs{Key: move.Text})
	case qa.DoScroll:
		return p.scroll(ctx, scrollArgs{Direction: move.Text})
	case qa.DoOpen:
		return p.open(ctx, qa.VisitArgs{URL: move.Text, SignIn: move.SignIn})
	case qa.DoReload:
		return p.reload(ctx, struct{}{})
	case qa.DoBack:
		return p.back(ctx, struct{}{})
	case qa.DoSwitchTab:
		return p.switchTab(ctx, web.TabArgs{ID: move.Text})
	}
	return qa.Step{}, fmt.Errorf("a recording cannot %q", move.Do)
}

// verifyAgain runs the checks wherever the replay has got to, since a bug may have led to another page.
// There they can fail the outcome, but not back it.
func (p *player) verifyAgain(ctx context.Context, move qa.Move) (qa.Step, error) {
	i := move.Outcome - 1
	before := p.ledger.outcomes[i]
	p.ledger.recorded[i] = move.Checks
	step, err := p.verifyOutcome(ctx, i, "")
	if err != nil || step.Failed || len(step.Moves) == 0 {
		return step, err
	}
	if err := samePage(move, step.Moves[0]); err != nil {
		p.ledger.outcomes[i] = before
		return step, err
	}
	return step, nil
}
