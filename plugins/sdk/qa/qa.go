// Package qa is what the testing roles share: scenarios, steps, assertions, verdicts and the judge tool.
package qa

import (
	"context"
	"fmt"
	"strings"

	"github.com/engine/engine/plugins/sdk"
)

// Scenario is one test in plain language.
type Scenario struct {
	Title    string   `json:"title"`
	Notes    string   `json:"notes,omitempty"`
	Steps    []string `json:"steps,omitempty"` // hints, not a script
	Expected []string `json:"expected"`
}

// Instructions is the scenario's own text, without its outcomes.
func (s Scenario) Instructions() string {
	return strings.Join(append([]string{s.Title, s.Notes}, s.Steps...), "\n")
}

// String is the scenario as a model reads it.
func (s Scenario) String() string {
	text := strings.TrimSpace("Scenario: " + s.Title + "\n" + s.Notes)
	if len(s.Steps) > 0 {
		text += "\nSteps:\n- " + strings.Join(s.Steps, "\n- ")
	}
	text += "\nExpected outcomes:"
	for i, outcome := range s.Expected {
		text += fmt.Sprintf("\n%d. %s", i+1, outcome)
	}
	return text
}

// Budget bounds the work on one scenario. A zero field means the default.
type Budget struct {
	Steps       int `json:"steps,omitempty"`
	Seconds     int `json:"seconds,omitempty"`
	Tokens      int `json:"tokens,omitempty"`
	ReviewEvery int `json:"review_every,omitempty"` // steps between Pilot's routine reviews
}

// DefaultBudget holds the defaults.
var DefaultBudget = Budget{Steps: 60, Seconds: 600, Tokens: 500_000, ReviewEvery: 6}

// Status is a verdict.
type Status string

// The statuses.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"     // the application misbehaved
	Skipped    Status = "skipped"    // the premise is wrong, or the scenario is impossible here
	Unverified Status = "unverified" // nothing failed, but an outcome has no evidence
	Error      Status = "error"      // a model or tool broke, or the run was interrupted
)

// Result is how a scenario ended.
type Result struct {
	Status   Status    `json:"status"`
	Reason   string    `json:"reason"`
	Outcomes []Outcome `json:"outcomes"`
	Steps    []string  `json:"steps"` // the last ones, as a model reads them
}

// Outcome is an expected outcome, with the assertions that ran for it.
type Outcome struct {
	Text       string      `json:"text"`
	Status     Status      `json:"status"` // Passed, Failed or Unverified
	Assertions []Assertion `json:"assertions"`
}

// Assertion is a check that ran in the browser.
type Assertion struct {
	Text   string `json:"text"` // what held or, if it failed, what was expected and found
	Passed bool   `json:"passed"`
	// NoEvidence says why a passed assertion does not count for its outcome. It is empty if it counts.
	NoEvidence string `json:"no_evidence,omitempty"`
}

// String is the assertion as a model reads it.
func (a Assertion) String() string {
	switch {
	case !a.Passed:
		return "FAILED: " + a.Text
	case a.NoEvidence != "":
		return "held, but is no evidence (" + a.NoEvidence + "): " + a.Text
	}
	return "passed: " + a.Text
}

// Step is something that a role did. It is the argument of qa.record.
type Step struct {
	Role   string `json:"role"`   // tester, replay, pilot, navigator, setup or teardown
	Action string `json:"action"` // such as `click button "Save"`
	Result string `json:"result"` // may have several lines
	Failed bool   `json:"failed"`
	// Opinion is what a model believes and no assertion showed.
	Opinion        string      `json:"opinion,omitempty"`
	Assertions     []Assertion `json:"assertions,omitempty"`
	ConsoleErrors  []string    `json:"console_errors,omitempty"`
	FailedRequests []string    `json:"failed_requests,omitempty"`
	Screenshot     []byte      `json:"-"` // a PNG, which the engine takes at a failure
	// Moves are what the step adds to the scenario's recording. Unrecordable says why it cannot be recorded.
	Moves        []Move `json:"moves,omitempty"`
	Unrecordable string `json:"unrecordable,omitempty"`
	// Miss marks a recorded move that no longer fits. Result says why.
	Miss bool `json:"miss,omitempty"`
}

// Record adds a step to the scenario's report. The action must declare Calls("qa.record").
func Record(ctx context.Context, step Step) error {
	_, err := sdk.Call[any](ctx, "qa.record", step)
	return err
}

// Review is the argument of pilot.review.
type Review struct {
	Scenario    Scenario `json:"scenario"`
	RecentSteps []string `json:"recent_steps"`
	Forced      bool     `json:"forced" jsonschema:"failures called for this review"`
}

// Guidance is the result of pilot.review. It is empty if Tester may go on as it is.
type Guidance struct {
	Guidance string `json:"guidance,omitempty"`
}

// Case is what Tester puts before Pilot for the verdict. It is the argument of pilot.verdict.
type Case struct {
	Scenario Scenario  `json:"scenario"`
	Outcomes []Outcome `json:"outcomes"`
	Steps    []string  `json:"steps"`
	// FailedAssertions are all that failed, for an outcome or any other claim.
	FailedAssertions []string `json:"failed_assertions"`
	BlockedWrites    []string `json:"blocked_writes" jsonschema:"requests that a read-only run stopped"`
	Refused          string   `json:"refused,omitempty" jsonschema:"why the rules refused the last step"`
	Ending           string   `json:"ending" jsonschema:"why Tester stopped"`
	MayContinue      bool     `json:"may_continue"`
}

// Verdict is the result of pilot.verdict.
type Verdict struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// Continue asks Tester to go on, with Reason as guidance.
	Continue bool `json:"continue"`
}

// NeedsToWrite is the verdict on a scenario that did not pass after a read-only run blocked this request.
func NeedsToWrite(request string) Verdict {
	return Verdict{Status: Skipped, Reason: "The run is read-only, and the scenario needs to write: " + request}
}

// AssertionFailed is the verdict on a scenario with this failed outcome.
func AssertionFailed(outcome Outcome) Verdict {
	return Verdict{Status: Failed, Reason: "An assertion failed for the outcome “" + outcome.Text + "”."}
}

// SignInArgs are the arguments of navigator.sign_in, which gives a web.Page.
type SignInArgs struct {
	Knowledge string `json:"knowledge" jsonschema:"how to sign in, with secrets as placeholders"`
	Recorded  []Move `json:"recorded,omitempty" jsonschema:"an earlier sign-in, which is repeated as far as it fits"`
}

// VisitArgs are the arguments of qa.visit, which gives a web.Page.
type VisitArgs struct {
	URL    string `json:"url" jsonschema:"a URL, or a path on the current site"`
	SignIn bool   `json:"sign_in,omitempty" jsonschema:"sign in from knowledge if the page turns visitors away"`
}

// KnowledgeArgs are the arguments of qa.knowledge, which gives text.
type KnowledgeArgs struct {
	URL     string `json:"url"`
	Heading string `json:"heading,omitempty"`
}
