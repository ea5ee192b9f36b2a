package action

import (
	"context"
	"encoding/json"
)

// Caller is how a running action reaches the engine.
type Caller interface {
	// Call runs another action, through any decisions that stand before it.
	Call(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error)
	// Progress tells the user what the action is doing.
	Progress(message string)
}

type callerKey struct{}

// WithCaller gives an action that runs under the context its Caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the Caller of a running action. It panics on any other context.
func CallerOf(ctx context.Context) Caller {
	caller, ok := ctx.Value(callerKey{}).(Caller)
	if !ok {
		panic("this context is not that of a running action")
	}
	return caller
}

type runKey struct{}

// WithRun names the run that the calls under a context are part of.
func WithRun(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, runKey{}, id)
}

// RunOf gives "" outside a run.
func RunOf(ctx context.Context) string {
	id, _ := ctx.Value(runKey{}).(string)
	return id
}

type timeoutKey struct{}

// WithTimeout marks whether the step that makes a call has set a timeout of its own.
func WithTimeout(ctx context.Context, set bool) context.Context {
	if set == HasTimeout(ctx) {
		return ctx
	}
	return context.WithValue(ctx, timeoutKey{}, set)
}

// HasTimeout tells an action that its default time limit does not apply.
func HasTimeout(ctx context.Context) bool { return ctx.Value(timeoutKey{}) == true }

// RunStatus is the result of run.status.
type RunStatus struct {
	// Judge is true if the judge tool is on for the caller, and some model could answer it.
	Judge bool `json:"judge"`
	// Direct is true if decision points are on for the caller.
	Direct bool `json:"direct"`
	// Consented is true if the user has agreed to every move of this run.
	Consented bool `json:"consented"`
	// ChatTokens is estimated from the requests' size if the host reports none.
	ChatTokens int `json:"chat_tokens"`
}
