// Package tracing starts the engine's OpenTelemetry spans. They go to the global tracer provider.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Start opens a span named by a kind, such as "step ", and an action.
func Start(ctx context.Context, kind, name string) (context.Context, trace.Span) {
	return otel.Tracer("github.com/engine/engine").Start(ctx, kind+name)
}

// End closes a span, as failed if there is an error.
func End(span trace.Span, err error) {
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	span.End()
}
