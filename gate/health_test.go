package gate_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/gate"
)

// In a synctest bubble the clock is fake: waiting takes no time, and durations are exact.

var hanging gate.ProviderFunc = func(ctx context.Context, _ gate.Request) (gate.Reply, error) {
	<-ctx.Done()
	return gate.Reply{}, ctx.Err()
}

// watched is a gate whose first model can be swapped, in front of one that always approves.
type watched struct {
	*gate.Gate
	first    gate.Provider
	asked    atomic.Int64
	warnings []string
}

func watch(first gate.Provider) *watched {
	w := &watched{first: first}
	counting := func(ctx context.Context, request gate.Request) (gate.Reply, error) {
		w.asked.Add(1)
		return w.first.Ask(ctx, request)
	}
	w.Gate = gate.New([]gate.Model{{Name: "first", Provider: gate.ProviderFunc(counting)}, {Name: "spare", Provider: replying(sure)}},
		func(message string) { w.warnings = append(w.warnings, message) })
	return w
}

func TestWhichFailuresPauseAModel(t *testing.T) {
	for fault, want := range map[gate.Fault]struct{ asked, warnings int }{gate.FaultOfSetup: {1, 1}, gate.FaultOfHost: {3, 1}, gate.FaultOfRequest: {10, 0}} {
		w := watch(failing(&gate.Failure{Fault: fault, Err: errBroken}))
		for range 10 {
			if got := w.Decide(t.Context(), asking(choice)); got.Model != "spare" || !got.Approved {
				t.Errorf("fault %d: got %+v", fault, got)
			}
		}
		if int(w.asked.Load()) != want.asked || len(w.warnings) != want.warnings || want.warnings > 0 && !strings.Contains(w.warnings[0], "broken") {
			t.Errorf("fault %d: asked %d times, warned %q", fault, w.asked.Load(), w.warnings)
		}
	}
}

func TestAnAnswerClearsEarlierFailures(t *testing.T) {
	w := watch(nil)
	for range 3 {
		for _, w.first = range []gate.Provider{failing(errBroken), failing(errBroken), replying(unsure)} {
			w.Decide(t.Context(), asking(choice))
		}
	}
	if w.asked.Load() != 9 || w.warnings != nil {
		t.Errorf("asked %d times, warned %q", w.asked.Load(), w.warnings)
	}
}

func TestASlowModelIsPausedProbedAndRestored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, start := watch(hanging), time.Now()
		for i := range 10 {
			if got := w.Decide(t.Context(), asking(choice)); (got.Reason == gate.Timeout) != (i < 3) || got.Approved != (i >= 3) {
				t.Errorf("decision %d: %+v", i, got)
			}
		}
		if lost := time.Since(start); lost != 3*gate.DefaultTimeout {
			t.Errorf("lost %v", lost)
		}

		<-time.After(30 * time.Second)
		var many sync.WaitGroup
		for range 20 {
			many.Go(func() { w.Decide(t.Context(), asking(choice)) })
		}
		many.Wait()
		if w.asked.Load() != 4 {
			t.Errorf("%d probes, want 1", w.asked.Load()-3)
		}

		w.first = replying(sure)
		<-time.After(time.Minute)
		for range 2 {
			if got := w.Decide(t.Context(), asking(choice)); got.Model != "first" || len(w.warnings) != 1 {
				t.Errorf("got %+v, warned %q", got, w.warnings)
			}
		}
	})
}

func TestTheTimeoutCoversAllModelsAndALateAnswerIsVoid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slowly := func(pick gate.Pick) gate.ProviderFunc {
			return func(ctx context.Context, request gate.Request) (gate.Reply, error) {
				<-time.After(10 * time.Second)
				return replying(pick)(ctx, request)
			}
		}
		if got := chain(slowly(none), slowly(sure)).Decide(t.Context(), ruledBy(true, nil, choice)); got.Reason != gate.Timeout || got.Answers != nil {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCancellingDoesNotCountAgainstAModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := watch(hanging)
		for range 5 {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			if got := w.Decide(ctx, asking(choice)); got.Approved || !errors.Is(got.Err, context.Canceled) {
				t.Errorf("got %+v", got)
			}
		}
		if w.asked.Load() != 5 || w.warnings != nil {
			t.Errorf("asked %d times, warned %q", w.asked.Load(), w.warnings)
		}
	})
}
