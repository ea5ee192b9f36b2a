// Package interp runs a checked program: flows, steps, decisions and the
// actions that they call. Every call, also one that a plugin makes, goes
// through [frame.call].
package interp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"go.opentelemetry.io/otel/attribute"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/chat"
	"github.com/engine/engine/internal/journal"
	"github.com/engine/engine/internal/thresholds"
	"github.com/engine/engine/internal/tracing"
	"github.com/engine/engine/internal/values"
)

// Interpreter runs one program. It is safe for concurrent runs.
type Interpreter struct {
	Program  *dsl.Program
	Actions  map[string]action.Action // all that are not flows or decisions
	Gate     *gate.Gate
	Switches gate.Switches
	Decoder  values.Decoder
	// Journal and Thresholds may be nil.
	Journal    *journal.Writer
	Thresholds *thresholds.Lock
	// NoTrials ignores the settings for shadow and audit.
	NoTrials bool
	// Intercept, if set, sees each call that has passed the decisions before it. Unless it
	// returns cty.NilVal and no error, the call ends with what it returns.
	Intercept func(target *dsl.Action, args cty.Value) (cty.Value, error)
}

// Outcome is what a run did, however it ended.
type Outcome struct {
	Result    json.RawMessage
	Err       *action.Error // nil if it succeeded
	Decisions []Decision
	Usage     Usage
}

// run is the state that all calls of one run share.
type run struct {
	*Interpreter
	User
	id, entry string
	// handBack ends the run. It cancels every call, so nothing can catch it.
	handBack context.CancelCauseFunc

	asking sync.Mutex // a person gets one question at a time

	mu        sync.Mutex
	decisions []Decision
	asked     Usage // of decision models
	chat      chat.Meter
}

// User is whoever started a run. The zero value sees nothing and cannot be asked.
type User struct {
	Observe func(Event) // gets one event at a time
	Confirm func(ctx context.Context, prompt string) (bool, error)
	// Ask gets text, which is one of the options if there are any.
	Ask func(ctx context.Context, prompt string, options []string) (string, error)
	// Consented answers every yes-or-no question with yes.
	Consented bool
}

// Run calls an action with bound arguments.
func (in *Interpreter) Run(ctx context.Context, target *dsl.Action, args cty.Value, user User) Outcome {
	ctx, span := tracing.Start(ctx, "run ", target.Name)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &run{Interpreter: in, handBack: cancel, User: user, id: newRunID(), entry: target.Name, decisions: []Decision{}}

	var outcome Outcome
	result, err := frame{run: r, switches: in.Switches}.call(chat.WithMeter(action.WithRun(ctx, r.id), &r.chat), target, args)
	if cause := context.Cause(ctx); cause != nil && (err != nil || isHandBack(cause)) {
		err = cause
	}
	if err == nil {
		outcome.Result, err = values.ToJSON(result)
	}
	status := action.OK
	if err != nil {
		outcome.Err = action.Classify(err)
		outcome.Err.Message = in.Decoder.Mask(outcome.Err.Message)
		outcome.Result, status, err = outcome.Err.Result, outcome.Err.Status, outcome.Err
	}
	span.SetAttributes(attribute.String("engine.status", string(status)))
	tracing.End(span, err)

	outcome.Decisions, outcome.Usage = r.decisions, r.usage()
	return outcome
}

func isHandBack(err error) bool {
	failure, ok := errors.AsType[*action.Error](err)
	return ok && failure.Status == action.Unknown
}
