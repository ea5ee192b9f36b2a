package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

// Replay says how a suite uses recordings.
type Replay struct {
	On     bool
	Heal   bool // models may take over at a miss
	Strict bool // a miss fails the scenario, and nothing is written
	Update bool // a pass replaces a recording that is there
}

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

// play gets a scenario's verdict, from its recording if the suite replays, and records a pass.
func (t *trial) play(ctx context.Context, file string, s plan.Scenario) error {
	scenario, onDisk, run := t.work.scenario(s, t.expand), t.work.stored[spot{file, s.Line}], t.work.references(s)
	t.tape = tape{made: recording.Recording{Version: recording.Version, Scenario: scenario.Title, Fingerprint: t.work.fingerprint(s)}}
	flow, inputs := "qa", map[string]any{"scenario": scenario, "url": t.url, "marker": t.work.marker, "budget": t.Budget}
	if t.Replay.On && onDisk.recording != nil {
		t.tape.playing = new(onDisk.recording.Rewritten(run.Fill))
		flow, inputs["moves"], inputs["heal"] = "replay", t.tape.playing.Steps, t.Replay.Heal
	} else if t.Replay.On {
		t.tape.misses = []string{onDisk.lack}
	}

	var err error
	chatBefore := t.result.Usage.ChatRequests // the setup's
	if len(t.tape.misses) == 0 || t.Replay.Heal {
		err = t.judge(ctx, flow, inputs)
	}
	if len(t.tape.misses) > 0 && !t.Replay.Heal && (err == nil || sdk.Code(err) == llm.CodeNoModel) && t.result.Status != qa.Skipped {
		err, t.result.Status, t.result.Reason = nil, qa.Unverified, "The replay missed, and no chat model is there to go on; give one with --chat-model."
		if t.Replay.Strict {
			t.result.Status, t.result.Reason = qa.Failed, "The replay missed, and it is strict; run with --replay --update and a chat model to mend the recording."
		}
	}

	made, unfit := t.tape.made.Portable(run, scenario.String())
	if t.tape.unrecordable != "" {
		unfit = errors.New(t.tape.unrecordable)
	}
	t.result.Replay = t.describeReplay(onDisk, made, t.result.Usage.ChatRequests > chatBefore)
	if err == nil && t.result.Status == qa.Passed {
		if unfit = cmp.Or(unfit, made.Check(len(s.Expected))); !t.Replay.Strict {
			t.keep(onDisk, made, unfit)
		}
	}
	if t.takes[t.index] = (take{made, unfit, t.tape.bugShown}); t.tape.bugShown && t.result.ReplayMark() == string(report.Replayed) {
		t.takes[t.index].recording = *onDisk.recording // it goes on to the other outcomes
	}
	return err
}

func (t *trial) describeReplay(onDisk *stored, made recording.Recording, askedChat bool) *report.Replay {
	if !t.Replay.On {
		return nil
	}
	replay := &report.Replay{Kind: report.Missed, Misses: slices.Clone(t.tape.misses)}
	switch {
	case t.tape.playing == nil:
	case len(replay.Misses) == 0 && !askedChat:
		replay.Kind = report.Replayed
	case t.result.Status == qa.Passed:
		replay.Kind, replay.Difference = report.Healed, recording.Difference(*onDisk.recording, made)
	}
	return replay
}

// keep writes the recording of a pass, if the scenario has none or the suite updates them.
func (t *trial) keep(onDisk *stored, made recording.Recording, unfit error) {
	if !t.Replay.Update && (onDisk.recording != nil || onDisk.broken) || onDisk.recording != nil && onDisk.recording.Equal(made) {
		return
	}
	if unfit != nil {
		t.result.NotRecorded = unfit.Error()
	} else if err := made.Write(onDisk.path); err == nil {
		t.result.Recorded = onDisk.path
	} else if t.result.NotRecorded = err.Error(); t.Replay.Update {
		t.addError(fmt.Sprintf("%s was not updated: %v", onDisk.path, err))
	}
}
