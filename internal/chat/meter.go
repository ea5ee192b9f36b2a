package chat

import (
	"context"
	"sync/atomic"
)

// Meter counts what one run spends on chat models. Retries and repair rounds count too.
type Meter struct {
	Requests, InputTokens, OutputTokens, RequestBytes atomic.Int64
}

type meterKey struct{}

// WithMeter has every chat call under the context counted by the meter.
func WithMeter(ctx context.Context, meter *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, meter)
}

func meterOf(ctx context.Context) *Meter {
	if meter, ok := ctx.Value(meterKey{}).(*Meter); ok {
		return meter
	}
	return new(Meter)
}
