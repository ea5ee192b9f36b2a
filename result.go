package engine

import (
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
)

// Result is how a run ended: its Status, the flow's Result as JSON, a Message and a Reason unless the
// status is [OK], its Decisions in order, and its Usage. As JSON it is the output of `engine run --json`.
type Result = interp.Result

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
	ReasonInterrupted = interp.Interrupted // the run's context ended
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

// Refused gives an error that kept a run from starting the form of a result.
func Refused(err error) *Result { return new(interp.Refused(err)) }
