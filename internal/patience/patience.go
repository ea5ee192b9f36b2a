// Package patience lets long jobs wait out a host's rate limit. Under a patient
// context, time spent in [Wait] does not count toward a [WithTimeout].
package patience

import (
	"context"
	"sync"
	"time"
)

type (
	patientKey struct{}
	clockKey   struct{}
)

// With marks work that would rather be slow than be refused.
func With(ctx context.Context) context.Context { return WithNotice(ctx, func() {}) }

// WithNotice is [With], and calls notice before each wait.
func WithNotice(ctx context.Context, notice func()) context.Context {
	return context.WithValue(ctx, patientKey{}, notice)
}

// Has reports whether the context is patient.
func Has(ctx context.Context) bool { return ctx.Value(patientKey{}) != nil }

// WithTimeout is context.WithTimeout, except that under a patient context the time stands still during
// each [Wait] and then starts anew. Read context.Cause, not Err, to tell that it ran out.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if !Has(ctx) {
		return context.WithTimeout(ctx, limit)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c := &clock{outer: clockOf(ctx), limit: limit, due: time.Now().Add(limit)}
	c.timer = time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	return context.WithValue(ctx, clockKey{}, c), func() { c.hold(); cancel(nil) }
}

// Deadline is the context's deadline, or that of a [WithTimeout] if it comes sooner and nobody waits before then.
func Deadline(ctx context.Context) (deadline time.Time, bounded bool) {
	deadline, bounded = ctx.Deadline()
	for c := clockOf(ctx); c != nil; c = c.outer {
		if due, running := c.deadline(); running && (!bounded || due.Before(deadline)) {
			deadline, bounded = due, true
		}
	}
	return deadline, bounded
}

// Wait pauses, unless the context ends first. It stops the time of every [WithTimeout] around it.
func Wait(ctx context.Context, pause time.Duration) {
	if notice, ok := ctx.Value(patientKey{}).(func()); ok {
		notice()
	}
	for c := clockOf(ctx); c != nil; c = c.outer {
		c.hold()
		defer c.release()
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

// clock is a timeout that runs while nobody holds it.
type clock struct {
	outer *clock
	timer *time.Timer
	limit time.Duration

	mu    sync.Mutex
	holds int
	due   time.Time
}

func clockOf(ctx context.Context) *clock {
	c, _ := ctx.Value(clockKey{}).(*clock)
	return c
}

func (c *clock) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds++
	c.timer.Stop()
}

func (c *clock) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holds--; c.holds == 0 {
		c.due = time.Now().Add(c.limit)
		c.timer.Reset(c.limit)
	}
}

func (c *clock) deadline() (due time.Time, running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.due, c.holds == 0
}
