// Package otlp exports spans as the standard OTEL_* variables say.
package otlp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
)

// flushLimit keeps the delay that a dead collector adds to exit under 2 s.
const flushLimit = 1500 * time.Millisecond

// Start installs a global tracer provider if the environment asks for export.
// The first export problem goes to warn. Call the returned function before exit.
func Start(ctx context.Context, version string, warn func(string)) (flush func(), err error) {
	exporter, err := newExporter(ctx)
	if exporter == nil || err != nil {
		return func() {}, err
	}
	var once sync.Once
	report := func(err error) {
		once.Do(func() {
			warn(fmt.Sprintf("traces were not exported: %v. Check OTEL_EXPORTER_OTLP_ENDPOINT and the collector.", err))
		})
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(report))
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "engine"), attribute.String("service.version", version)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return func() {}, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(service))
	otel.SetTracerProvider(provider)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushLimit)
		defer cancel()
		if err := cmp.Or(provider.Shutdown(ctx), ctx.Err()); err != nil {
			report(err)
		}
	}, nil
}

// newExporter returns nil if export is not asked for.
func newExporter(ctx context.Context) (trace.SpanExporter, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	switch chosen := os.Getenv("OTEL_TRACES_EXPORTER"); {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || chosen == "none" || chosen == "" && setting("ENDPOINT") == "":
		return nil, nil
	case chosen != "" && chosen != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; the engine supports otlp and none", chosen)
	}
	switch protocol := setting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; the engine supports http/protobuf and grpc", protocol)
	}
}
