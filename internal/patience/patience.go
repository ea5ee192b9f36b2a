// Package patience lets long jobs wait out a host's rate limit. Under a patient
// context, time spent in [Wait] does not count toward a [WithTimeout].
package patience

import (
	"context"
	"time"
)

type (
	patientKey struct{}
	clockKey   struct{}
)

// With marks work that would rather be slow than be refused.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, patientKey{}, true) }

// Has reports whether the context is patient.
func Has(ctx context.Context) bool { return ctx.Value(patientKey{}) != nil }

type clock struct {
	timer *time.Timer
	limit time.Duration
}

// WithTimeout is context.WithTimeout, except that under a patient context each
// [Wait] starts the time anew. Read context.Cause, not Err, to tell that it ran out.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if !Has(ctx) {
		return context.WithTimeout(ctx, limit)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c := clock{timer: time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) }), limit: limit}
	return context.WithValue(ctx, clockKey{}, c), func() { c.timer.Stop(); cancel(nil) }
}

// Wait pauses, unless the context ends first.
func Wait(ctx context.Context, pause time.Duration) {
	if c, ok := ctx.Value(clockKey{}).(clock); ok && c.timer.Stop() {
		defer c.timer.Reset(c.limit)
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
