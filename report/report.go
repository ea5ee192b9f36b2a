// Package report holds the result of running test plans, and writes it as JUnit or HTML.
// Every string in it may come from a web page or a model.
package report

import (
	"cmp"
	"time"

	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/plugins/sdk/qa"
)

// These are the roles' own types.
type (
	// Status is a scenario's verdict, or that of a whole suite.
	Status = qa.Status
	// Outcome is an expected outcome, with the assertions that ran for it.
	Outcome = qa.Outcome
	// Assertion is a check that ran in the browser.
	Assertion = qa.Assertion
	// Step is something that a role did.
	Step = qa.Step
)

// The statuses.
const (
	Passed     = qa.Passed
	Failed     = qa.Failed
	Skipped    = qa.Skipped
	Unverified = qa.Unverified
	Error      = qa.Error
)

// Suite is one run of test plans. As JSON it is the output of `engine qa --json`.
type Suite struct {
	// Status is the one that decides the exit code; see [Suite.Conclude].
	Status      Status     `json:"status"`
	URL         string     `json:"url"`
	Marker      string     `json:"marker"` // names the data that the run made
	Started     time.Time  `json:"started"`
	Seconds     float64    `json:"seconds"`
	Interrupted bool       `json:"interrupted"`
	Allow       Allow      `json:"allow"`
	Shard       *Shard     `json:"shard,omitempty"` // nil for a whole run
	Scenarios   []Scenario `json:"scenarios"`
	// Errors belong to no scenario, such as a plan's failed teardown.
	Errors    []string          `json:"errors"`
	Decisions []interp.Decision `json:"decisions"` // of all scenarios
	Usage     Usage             `json:"usage"`
}

// Allow lists what may happen in a run that still counts as passed.
type Allow struct {
	Skipped    bool `json:"skipped"`
	Unverified bool `json:"unverified"`
	Empty      bool `json:"empty"` // no scenario was selected
}

// Covers reports whether a scenario with this status leaves the run green.
func (a Allow) Covers(status Status) bool {
	return status == Passed || status == Skipped && a.Skipped || status == Unverified && a.Unverified
}

// Scenario is one scenario's result.
type Scenario struct {
	Title    string    `json:"title"`
	Plan     string    `json:"plan"` // the title of its suite
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Status   Status    `json:"status"`
	Reason   string    `json:"reason"`
	Seconds  float64   `json:"seconds"`
	Outcomes []Outcome `json:"outcomes"`
	Timeline []Entry   `json:"timeline"`
	Usage    Usage     `json:"usage"`
	Replay   *Replay   `json:"replay,omitempty"` // nil unless the run replays
	// Recorded is the recording that the run wrote. NotRecorded says why a pass left none.
	Recorded    string `json:"recorded,omitempty"`
	NotRecorded string `json:"not_recorded,omitempty"`
}

// Usage counts what was sent to model hosts.
type Usage = interp.Usage

// Conclude sets the suite's status. In a mixed run a failure wins, since it stands whatever
// else broke; then an error; then an unverified or skipped scenario, or none at all, unless allowed.
func (s *Suite) Conclude() {
	seen := map[Status]bool{
		Error:      len(s.Errors) > 0 || s.Interrupted,
		Unverified: len(s.Scenarios) == 0 && !s.Allow.Empty,
	}
	for _, scenario := range s.Scenarios {
		if !s.Allow.Covers(scenario.Status) {
			seen[cmp.Or(scenario.Status, Error)] = true
		}
	}
	s.Status = Passed
	for _, status := range []Status{Skipped, Unverified, Error, Failed} {
		if seen[status] {
			s.Status = status
		}
	}
}

// Update is news of a suite under way.
type Update struct {
	Kind     UpdateKind
	Scenario int      // its place among those selected
	Text     string   // for Stepped
	Titles   []string // for Selected
	Result   Scenario // for Finished
}

// UpdateKind says what an update reports.
type UpdateKind int

// The kinds of update.
const (
	Selected UpdateKind = iota // comes first, once
	Started
	Stepped  // also ends Asking
	Asking   // a question to a decision model is in flight
	Answered // it no longer is
	Finished
)
