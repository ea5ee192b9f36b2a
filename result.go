package engine

import (
	"encoding/json"
	"slices"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
)

// Result is how a run ended. As JSON it is the output of `engine run --json`.
type Result struct {
	Status Status `json:"status"`
	// Result is the flow's result, or what a hand-back gives to the caller.
	Result  json.RawMessage `json:"result"`
	Message string          `json:"message,omitempty"` // unless the status is OK
	// Reason is a hand-back's reason, or the code of a failure that has one.
	Reason    string     `json:"reason,omitempty"`
	Decisions []Decision `json:"decisions"` // in the order that they were made
	Usage     Usage      `json:"usage"`
}

// Resume gives the inputs that go on from a hand-back: the run's own, changed as the
// result's attribute `resume` says. It returns nil if the result has none.
func (r *Result) Resume(inputs Inputs) Inputs {
	var handedBack struct{ Resume Inputs }
	if r.Status != Unknown || json.Unmarshal(r.Result, &handedBack) != nil || handedBack.Resume == nil {
		return nil
	}
	next := handedBack.Resume
	for name, value := range inputs {
		// The others have had their effect, or are kept with the history.
		if !slices.Contains([]string{"url", "values", "resume", "click", "confirm"}, name) {
			next[name] = value
		}
	}
	return next
}

// ReasonNeedsConfirmation is the reason of a run that needs the user's consent, and has nobody to ask.
const ReasonNeedsConfirmation = interp.NeedsConfirmation

// Status is one of [OK], [Failed], [Unknown] and [Error].
type Status = action.Status

// The statuses of a run.
const (
	OK      = action.OK
	Failed  = action.Failed  // the thing checked or attempted did not hold
	Unknown = action.Unknown // handed back to the caller
	Error   = action.Broke   // a model, the browser or a plugin broke
)

// Reasons of a run with the status [Error] that are not something broken.
const (
	ReasonInvalid     = action.CodeInvalid // an expression or an argument was wrong
	ReasonInterrupted = "interrupted"      // the run's context ended
)

type (
	// Decision records one decision: its Name, the Branch taken, the Reason of a
	// fallback, the Model that answered and its Answers.
	Decision = interp.Decision
	// Answer is a model's answer to one question: its Value and Probability.
	Answer = interp.Answer
	// Usage counts the DecisionRequests and ChatRequests that a run sent to model hosts.
	Usage = interp.Usage
	// Event is something that happens during a run: its Kind, and a Text or a Decision.
	Event = interp.Event
)

// The kinds of event.
const (
	Asking   = interp.Asking   // a decision's questions are in flight; Text is its name
	Decided  = interp.Decided  // a decision takes a branch; it comes again if the shortcut is abandoned
	Progress = interp.Progress // an action says what it is doing
)
