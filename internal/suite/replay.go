package suite

import (
	"cmp"
	"context"
	"slices"

	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

// tape is what a scenario replays, and what it records meanwhile.
type tape struct {
	playing      *recording.Recording // with this run's values; nil if there is none
	made         recording.Recording
	signIn       qa.Step // Navigator's latest
	unrecordable string
	misses       []string
	bugShown     bool // an assertion has failed, and made ends with it
}

// note takes a step's moves, which the report does not need.
func (t *tape) note(step *qa.Step) {
	if step.Miss {
		t.misses = append(t.misses, step.Action+": "+step.Result)
	}
	switch {
	case step.Role == "navigator" && len(step.Moves) > 0:
		t.signIn = *step
	case !t.bugShown:
		t.made.Steps, t.unrecordable = append(t.made.Steps, step.Moves...), cmp.Or(t.unrecordable, step.Unrecordable)
		t.bugShown = step.Failed && len(step.Moves) > 0
	}
	step.Moves = nil
}

func (t *tape) noteSignIn(url string, a *account) {
	t.made.SignIns = append(t.made.SignIns, recording.SignIn{For: url, At: a.form, Account: a.name, Steps: a.step.Moves})
	t.unrecordable = cmp.Or(t.unrecordable, a.step.Unrecordable)
}

// nextSignIn gives the recording's first sign-in that this run has not got to.
func (t *tape) nextSignIn() (recording.SignIn, bool) {
	if t.playing == nil || len(t.playing.SignIns) <= len(t.made.SignIns) {
		return recording.SignIn{}, false
	}
	return t.playing.SignIns[len(t.made.SignIns)], true
}

// recordedSignIn gives the moves with which the recording signed an account in.
func (t *tape) recordedSignIn(account string) []qa.Move {
	if t.playing == nil {
		return nil
	}
	for _, signIn := range t.playing.SignIns {
		if signIn.Account == account {
			return signIn.Steps
		}
	}
	t.misses = append(t.misses, "sign in: The recording has no sign-in for this account.")
	return nil
}

// play gets a scenario's verdict, from its recording if the suite replays, and notes its moves.
func (t *trial) play(ctx context.Context, unit Unit) error {
	s := unit.Scenario
	scenario, run := scenarioText(s, t.expand), t.references(s)
	t.tape = tape{made: recording.Recording{Version: recording.Version, Scenario: scenario.Title, Fingerprint: unit.Fingerprint}}
	flow, inputs := "qa", map[string]any{"scenario": scenario, "url": t.url, "marker": t.Marker, "budget": t.Budget}
	if t.Replay && unit.Recording != nil {
		t.tape.playing = new(unit.Recording.Rewritten(run.Fill))
		flow, inputs["moves"], inputs["heal"] = "replay", t.tape.playing.Steps, t.Heal
	} else if t.Replay {
		t.tape.misses = []string{unit.Lack}
	}

	var err error
	chatBefore := t.result.Usage.ChatRequests // the setup's
	if len(t.tape.misses) == 0 || t.Heal {
		err = t.judge(ctx, flow, inputs)
	}
	if len(t.tape.misses) > 0 && !t.Heal && (err == nil || sdk.Code(err) == llm.CodeNoModel) && t.result.Status != qa.Skipped {
		err, t.result.Status, t.result.Reason = nil, qa.Unverified, "The replay missed, and no chat model is there to go on; give one with --chat-model."
		if t.Strict {
			t.result.Status, t.result.Reason = qa.Failed, "The replay missed, and it is strict; run with --replay --update and a chat model to mend the recording."
		}
	}

	made, unfit := t.tape.made.Portable(run, scenario.String())
	if err == nil && t.result.Status == qa.Passed {
		unfit = cmp.Or(unfit, made.Check(len(s.Expected)))
	}
	if t.take = (Take{Recording: made, Unfit: t.tape.unrecordable, ShowsBug: t.tape.bugShown}); unfit != nil {
		t.take.Unfit = cmp.Or(t.take.Unfit, unfit.Error())
	}
	t.result.Replay = t.describeReplay(unit, made, t.result.Usage.ChatRequests > chatBefore)
	if t.tape.bugShown && t.result.ReplayMark() == string(report.Replayed) {
		t.take.Recording = *unit.Recording // it goes on to the other outcomes
	}
	return err
}

func (t *trial) describeReplay(unit Unit, made recording.Recording, askedChat bool) *report.Replay {
	if !t.Replay {
		return nil
	}
	replay := &report.Replay{Kind: report.Missed, Misses: slices.Clone(t.tape.misses)}
	switch {
	case t.tape.playing == nil:
	case len(replay.Misses) == 0 && !askedChat:
		replay.Kind = report.Replayed
	case t.result.Status == qa.Passed:
		replay.Kind, replay.Difference = report.Healed, recording.Difference(*unit.Recording, made)
	}
	return replay
}
