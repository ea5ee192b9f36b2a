package interp

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/engine/engine/internal/action"
)

// Interrupted is the reason of a run whose context ended.
const Interrupted = "interrupted"

// Result is how a run ended. As JSON it is the output of `engine run --json`.
type Result struct {
	Status action.Status `json:"status"`
	// Result is the flow's result, or what a hand-back gives to the caller.
	Result  json.RawMessage `json:"result"`
	Message string          `json:"message,omitempty"` // unless the status is OK
	// Reason is a hand-back's reason, or the code of a failure that has one.
	Reason    string     `json:"reason,omitempty"`
	Decisions []Decision `json:"decisions"` // in the order that they were made
	Usage     Usage      `json:"usage"`
}

// Refused is the result of a run that an error kept from starting. Unless the error says otherwise, that is the caller's mistake.
func Refused(err error) Result {
	reason := action.CodeInvalid
	if failure, ok := errors.AsType[*action.Error](err); ok {
		reason = failure.Code
	}
	return Result{Status: action.Broke, Message: err.Error(), Reason: reason, Decisions: []Decision{}}
}

// Resume gives the inputs that go on from a hand-back: the run's own, changed as the
// result's attribute `resume` says. It returns nil if the result has none.
func (r *Result) Resume(inputs map[string]any) map[string]any {
	var handedBack struct{ Resume map[string]any }
	if r.Status != action.Unknown || json.Unmarshal(r.Result, &handedBack) != nil || handedBack.Resume == nil {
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
