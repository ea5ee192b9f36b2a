package action

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Status is how a call, or a whole run, ended.
type Status string

// The statuses. Each has its own exit code.
const (
	OK      Status = "ok"
	Failed  Status = "failed"  // the thing checked or attempted did not hold
	Unknown Status = "unknown" // handed back to the caller; nothing catches it
	Broke   Status = "error"   // a model, the browser or a plugin broke
)

// CodeInvalid marks a mistake of the caller: a bad argument or an expression that cannot be evaluated.
const CodeInvalid = "invalid"

// Error is the failure of an action. It crosses plugin boundaries whole.
type Error struct {
	Status Status
	// Code names the cause for programs, such as "stale" or "no_chat_model".
	// It is the reason of a hand-back.
	Code string
	// Message names the cause and the remedy for people and models.
	Message string
	// Result is what a hand-back gives to the caller.
	Result json.RawMessage
	// MayHaveActed forbids a retry: the action's input may have arrived.
	MayHaveActed bool
}

func (e *Error) Error() string { return e.Message }

// Fail reports that what was checked or attempted did not hold.
func Fail(code, format string, args ...any) *Error {
	return &Error{Status: Failed, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Break reports that a model, the browser or a plugin broke.
func Break(code, format string, args ...any) *Error {
	return &Error{Status: Broke, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid reports a mistake of the caller.
func Invalid(format string, args ...any) *Error { return Break(CodeInvalid, format, args...) }

// Classify gives any non-nil error as an Error with the full wrapped message.
// An error with no Error in its chain counts as Broke.
func Classify(err error) *Error {
	classified := Error{Status: Broke}
	if inner, ok := errors.AsType[*Error](err); ok {
		classified = *inner
	}
	classified.Message = err.Error()
	return &classified
}
