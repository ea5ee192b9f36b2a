package patience_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/internal/patience"
)

// The times are those of synctest's clock.
func TestWhenATimeoutEnds(t *testing.T) {
	const limit = 10 * time.Second
	waitAMinute := func(ctx context.Context) { patience.Wait(ctx, time.Minute) }
	for name, c := range map[string]struct {
		patient bool
		work    func(context.Context)
		want    time.Duration
	}{
		"impatient":      {false, waitAMinute, limit},
		"without a wait": {true, func(context.Context) {}, limit},
		"after a wait":   {true, waitAMinute, time.Minute + limit},
		"after the last of overlapping waits": {true, func(ctx context.Context) {
			go patience.Wait(ctx, time.Second)
			synctest.Wait()
			waitAMinute(ctx)
		}, time.Minute + limit},
		"after a wait under an inner timeout": {true, func(ctx context.Context) {
			ctx, cancel := patience.WithTimeout(ctx, time.Second)
			defer cancel()
			waitAMinute(ctx)
		}, time.Minute + limit},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, start := t.Context(), time.Now()
			if c.patient {
				ctx = patience.With(ctx)
			}
			ctx, cancel := patience.WithTimeout(ctx, limit)
			defer cancel()
			c.work(ctx)
			deadline, _ := patience.Deadline(ctx)
			<-ctx.Done()
			if time.Since(start) != c.want || deadline.Sub(start) != c.want || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
				t.Errorf("%s: ended after %v with %v, and foretold %v", name, time.Since(start), context.Cause(ctx), deadline.Sub(start))
			}
		})
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := patience.WithTimeout(patience.With(t.Context()), time.Minute)
		start := time.Now()
		time.AfterFunc(time.Second, cancel)
		patience.Wait(ctx, time.Hour)
		if time.Since(start) != time.Second || !errors.Is(context.Cause(ctx), context.Canceled) {
			t.Errorf("ended after %v with %v", time.Since(start), context.Cause(ctx))
		}
	})
}
