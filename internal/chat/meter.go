package chat

import (
	"context"
	"sync/atomic"
)

// Meter counts what a run, or a part of one, spends on chat models. Retries and repair rounds count too.
type Meter struct {
	Requests, InputTokens, OutputTokens, RequestBytes counter
}

// counter also adds to that of the enclosing meter.
type counter struct {
	atomic.Int64
	outer *counter
}

func (c *counter) Add(n int64) {
	for ; c != nil; c = c.outer {
		c.Int64.Add(n)
	}
}

type meterKey struct{}

// WithMeter has every chat call under the context counted by the meter, and by any that the context had.
func WithMeter(ctx context.Context, meter *Meter) context.Context {
	if outer, ok := ctx.Value(meterKey{}).(*Meter); ok {
		meter.Requests.outer, meter.RequestBytes.outer = &outer.Requests, &outer.RequestBytes
		meter.InputTokens.outer, meter.OutputTokens.outer = &outer.InputTokens, &outer.OutputTokens
	}
	return context.WithValue(ctx, meterKey{}, meter)
}

func meterOf(ctx context.Context) *Meter {
	if meter, ok := ctx.Value(meterKey{}).(*Meter); ok {
		return meter
	}
	return new(Meter)
}
