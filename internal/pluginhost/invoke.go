package pluginhost

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	spancodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/tracing"
	"github.com/engine/engine/internal/wire"
)

// Limits on one action.
const (
	maxCallsAtOnce = 1024
	maxReports     = 100_000
)

var errSilent = errors.New("silent")

func (p *Plugin) invoke(ctx context.Context, name string, args json.RawMessage) (result json.RawMessage, err error) {
	ctx, span := tracing.Start(ctx, "plugin ", p.Name+"."+name)
	defer func() { tracing.End(span, err) }()
	process, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer p.release(process)
	silence := time.Duration(math.MaxInt64) // it may stand at a breakpoint
	if process.runner != nil {
		silence = cmp.Or(p.Silence, DefaultSilence)
		span.SetAttributes(attribute.Int("process.pid", process.runner.cmd.Process.Pid))
	}

	ctx, cancel := context.WithCancelCause(ctx)
	x := &exchange{silence: silence, mask: p.Mask, calls: map[uint64]context.CancelFunc{}}
	x.watchdog = time.AfterFunc(silence, func() { cancel(errSilent) })
	defer func() {
		cancel(nil)
		x.serving.Wait()
		x.watchdog.Stop()
	}()
	finish, err := x.run(ctx, process, wire.NewCall(ctx, 0, name, args))
	if err == nil {
		return finish.Unpack()
	}

	var what string
	deadline, limited := ctx.Deadline()
	switch timedOut := limited && !time.Now().Before(deadline); {
	case errors.Is(context.Cause(ctx), errSilent):
		what = fmt.Sprintf("hung: it sent nothing for %s", silence)
	case timedOut && !x.waitedForEngine():
		what = "hung: it did not answer in time"
	case timedOut || ctx.Err() != nil:
		<-ctx.Done() // the plugin may see the deadline a moment before the context does
		return nil, &action.Error{Status: action.Broke, Message: context.Cause(ctx).Error(), MayHaveActed: true}
	default:
		what = howItEnded(process, err)
	}
	p.retire(process)
	return nil, action.Break("plugin_crashed", "plugin %s, in %s, %s. %s", p.Name, name, what, process.output())
}

// howItEnded explains a broken stream. A dying process closes it a moment before it can be reaped.
func howItEnded(process *process, cause error) string {
	if process.runner != nil && status.Code(cause) == codes.Unavailable {
		select {
		case <-process.runner.exited:
			return fmt.Sprintf("crashed (%s)", process.runner.cmd.ProcessState)
		case <-time.After(time.Second):
		}
	}
	return fmt.Sprintf("broke the protocol (%v)", cause)
}

// exchange is the engine's side of one Invoke stream.
type exchange struct {
	stream  wire.Plugin_InvokeClient
	sending sync.Mutex
	serving sync.WaitGroup
	mask    func(string) string

	mu          sync.Mutex
	calls       map[uint64]context.CancelFunc // the plugin's calls that are under way
	interrupted bool                          // one of them was cut short
	silence     time.Duration
	watchdog    *time.Timer // runs only while the plugin is not waiting for the engine
}

func (x *exchange) run(ctx context.Context, process *process, start *wire.Call) (*wire.Result, error) {
	var err error
	if x.stream, err = process.Invoke(ctx); err != nil {
		return nil, err
	}
	x.send(&wire.EngineMessage{Message: &wire.EngineMessage_Start{Start: start}})
	shown := rate.Sometimes{First: 100, Interval: time.Second / 10}
	for reports := 0; reports <= maxReports; {
		received, err := x.stream.Recv()
		if err != nil {
			return nil, err
		}
		switch message := received.GetMessage().(type) {
		case *wire.PluginMessage_Finish:
			return message.Finish, nil
		case *wire.PluginMessage_Progress:
			reports++
			shown.Do(func() { action.CallerOf(ctx).Progress(message.Progress) })
			x.update(func() {})
		case *wire.PluginMessage_Span:
			reports++
			x.trace(ctx, message.Span)
		case *wire.PluginMessage_Cancel:
			x.update(func() {
				if cancel, ok := x.calls[message.Cancel]; ok {
					cancel()
				}
			})
		case *wire.PluginMessage_Call:
			if err := x.serve(ctx, message.Call); err != nil {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("it flooded the engine with more than %d reports of progress and spans", maxReports)
}

// trace records one of the plugin's spans below that of the call.
func (x *exchange) trace(ctx context.Context, reported *wire.Span) {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return
	}
	_, span := otel.Tracer("plugin").Start(ctx, x.mask(reported.GetName()), trace.WithTimestamp(time.Unix(0, reported.GetStartUnixNano())))
	for key, value := range reported.GetAttributes() {
		span.SetAttributes(attribute.String(key, x.mask(value)))
	}
	if reported.GetError() != "" {
		span.SetStatus(spancodes.Error, x.mask(reported.GetError()))
	}
	span.End(trace.WithTimestamp(time.Unix(0, reported.GetEndUnixNano())))
}

// send ignores errors: Recv reports a broken stream, with the better cause.
func (x *exchange) send(message *wire.EngineMessage) {
	x.sending.Lock()
	defer x.sending.Unlock()
	_ = x.stream.Send(message)
}

// update changes the calls under way, and restarts or stops the watchdog to suit.
func (x *exchange) update(change func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if change(); len(x.calls) == 0 {
		x.watchdog.Reset(x.silence)
	} else {
		x.watchdog.Stop()
	}
}

func (x *exchange) waitedForEngine() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.calls) > 0 || x.interrupted
}

// serve starts one of the plugin's calls.
func (x *exchange) serve(ctx context.Context, call *wire.Call) (refusal error) {
	callCtx, cancel := context.WithCancel(call.Context(ctx))
	x.update(func() {
		if _, reused := x.calls[call.GetId()]; reused || len(x.calls) >= maxCallsAtOnce {
			refusal = fmt.Errorf("it reused a call's id, or had more than %d calls under way", maxCallsAtOnce)
		} else {
			x.calls[call.GetId()] = cancel
		}
	})
	if refusal != nil {
		cancel()
		return refusal
	}
	x.serving.Go(func() {
		defer cancel()
		result, err := action.CallerOf(ctx).Call(callCtx, call.GetAction(), call.GetArgs())
		x.update(func() {
			delete(x.calls, call.GetId())
			x.interrupted = x.interrupted || ctx.Err() != nil
		})
		x.send(&wire.EngineMessage{Message: &wire.EngineMessage_Result{Result: wire.NewResult(call.GetId(), result, err)}})
	})
	return nil
}
