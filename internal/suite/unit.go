package suite

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/report"
)

// Order is what all units of one run share.
type Order struct {
	Site, Marker string
	// Variables are the environment variables that the plans and the knowledge name.
	Variables []string
	ReadOnly  bool
	// Replay runs scenarios from their recordings. If Strict, a miss fails the scenario.
	Replay, Strict bool
}

// Unit is what runs in one browser context: a scenario, or a plan's setup or teardown. It can travel as JSON.
type Unit struct {
	File string
	// Scenario has only a URL, a line and hooks if the unit is of a plan's hooks.
	Scenario plan.Scenario
	OfPlan   bool
	// Recording is the scenario's own. If it is nil, Lack says why.
	Fingerprint string
	Recording   *recording.Recording
	Lack        string
}

// Played is how a unit ended. It can travel as JSON.
type Played struct {
	// Result has no title or place. Its status is empty for hooks that succeeded.
	Result report.Scenario
	Errors []string // of teardowns
	Take   Take
}

// Take is what a scenario leaves for its recording and for an export.
type Take struct {
	Recording recording.Recording // with references
	Unfit     string              // why it cannot be kept
	ShowsBug  bool                // it fails for as long as the scenario would
}

// Play runs a unit, here or elsewhere. Its updates have no scenario's number.
type Play func(ctx context.Context, unit Unit, observe func(report.Update)) Played

// Broken is the result of a unit that did not come to an end.
func Broken(reason string) Played {
	return Played{Result: report.Scenario{Status: report.Error, Reason: reason}}
}

// Encode gives at most limit bytes of JSON. To fit, it drops screenshots and then steps, the earliest first, and says so.
func (p Played) Encode(limit int) (json.RawMessage, error) {
	const note = "Screenshots or early steps are left out, as the result was too large to send."
	encoded, err := json.Marshal(p)
	for noted := 0; err == nil && len(encoded) > limit; noted = 1 {
		timeline := p.Result.Timeline[noted:]
		if i := slices.IndexFunc(timeline, func(e report.Entry) bool { return e.Step != nil && e.Step.Screenshot != nil }); i >= 0 {
			timeline[i].Step.Screenshot = nil
		} else if len(timeline) > 0 {
			timeline = timeline[(len(timeline)+1)/2:]
		} else {
			return json.Marshal(Broken("The scenario ran, and its result was too large to send; split it."))
		}
		p.Result.Timeline = append([]report.Entry{{Step: &report.Step{Role: "engine", Action: "send", Result: note}}}, timeline...)
		encoded, err = json.Marshal(p)
	}
	return encoded, err
}
