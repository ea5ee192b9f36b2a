// Package sdk is for writing plugins of the decision engine.
//
// An action is a Go function over structs:
//
//	type greeting struct {
//		Name string `json:"name" jsonschema:"who is greeted"`
//	}
//
//	func greet(_ context.Context, in greeting) (string, error) {
//		return "Hello, " + in.Name, nil
//	}
//
//	func main() {
//		sdk.Serve(sdk.Plugin{Name: "hello", Actions: []sdk.Action{
//			sdk.Define("greet", "Greets someone.", greet),
//		}})
//	}
//
// A flow calls it as step "hello.greet", and any flow file may put a decision before it.
//
// # Calling the engine
//
// The engine owns the browser, the models and the gate. An action reaches them
// with [Call], and may call only what it declared with [Calls]. Packages web
// and llm hold the types of the browser and chat actions; [Ask] and [Tools] wrap the
// chat model, and package qa has the judge tool. A decision is the action "decision.NAME".
//
// # Logging, tracing and testing
//
// Log with log/slog or to standard error: the engine shows that when ENGINE_PLUGIN_LOG is
// set, and its last lines after a crash. [Span] adds to the run's trace. Package sdktest
// runs a plugin in the real engine.
package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/engine/engine/internal/action"
)

// Plugin is a named set of actions. The name is the first part of each action's full name.
type Plugin struct {
	Name    string
	Version string // for the lock file
	Actions []Action
	// Flows, if set, holds .hcl files with the flows and decisions that the plugin ships.
	Flows fs.FS
}

// Action is one thing that a plugin can do. Make it with [Define].
type Action = action.Action

// Define makes an action of a function, which may be called concurrently.
//
// In must be a struct. Fields are named by their json tags and described by
// their jsonschema tags; omitempty makes one optional. Define panics on a type
// that JSON cannot carry. An error that is not from [Fail], [HandBack] or
// [Call] means that the plugin broke.
func Define[In, Out any](name, doc string, fn func(context.Context, In) (Out, error), options ...Option) Action {
	defined := action.Define(name, doc, action.Ordinary, fn)
	for _, option := range options {
		option(&defined)
	}
	return defined
}

// Option declares something about an action.
type Option func(*Action)

// Calls lists the actions that this one may call. "browser.*" names a family.
func Calls(names ...string) Option {
	return func(a *Action) { a.Calls = append(a.Calls, names...) }
}

// ReadOnly marks an action that changes nothing, so that a decision may run it before its questions.
func ReadOnly(a *Action) { a.Kind = action.ReadOnly }

// Check marks an assertion or a question to a person. No decision may stand before it.
func Check(a *Action) { a.Kind = action.Check }

// Sealed marks a verdict. No decision may stand before it or before its
// callers, hold it in a branch, or intercept a call that it makes.
func Sealed(a *Action) { a.Kind = action.Sealed }

// Call runs an action, flow or decision by its full name, through any decisions
// that stand before it. The context must be the action's own, or derived from it.
func Call[Out any](ctx context.Context, name string, args any) (Out, error) {
	var out Out
	encoded, err := json.Marshal(args)
	if err != nil {
		return out, fmt.Errorf("arguments of %s: %w", name, err)
	}
	result, err := action.CallerOf(ctx).Call(ctx, name, encoded)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(result, &out); err != nil {
		return out, fmt.Errorf("result of %s: %w", name, err)
	}
	return out, nil
}

// Progress tells the user what the action is doing. It also shows the engine that the plugin is alive.
func Progress(ctx context.Context, format string, args ...any) {
	action.CallerOf(ctx).Progress(fmt.Sprintf(format, args...))
}

// Fail reports that what the action checked or attempted did not hold. The code names the cause for programs.
func Fail(code, format string, args ...any) error { return action.Fail(code, format, args...) }

// HandBack ends the whole run as unknown, and gives the result to whoever started it.
func HandBack(reason, message string, result any) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return &action.Error{Status: action.Unknown, Code: reason, Message: message, Result: encoded}
}

// Failed reports whether an error is one to show a model, which may then try
// something else: a failure such as a covered button, or a wrong argument. Any
// other error means that something broke.
func Failed(err error) bool {
	return err != nil && (action.Classify(err).Status == action.Failed || Code(err) == action.CodeInvalid)
}

// MayHaveActed reports whether the input of a call that failed may have arrived all the same.
func MayHaveActed(err error) bool { return err != nil && action.Classify(err).MayHaveActed }

// Code returns the code of an error from [Call] or [Fail], or "".
func Code(err error) string {
	if failure, ok := errors.AsType[*action.Error](err); ok {
		return failure.Code
	}
	return ""
}
