package chat

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	openai "github.com/sashabaranov/go-openai"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/llm"
)

// startSpan follows OpenTelemetry's conventions for generative AI. No span holds a message's content.
func (m Model) startSpan(ctx context.Context, request llm.Request) (context.Context, trace.Span) {
	ctx, span := otel.Tracer("github.com/engine/engine/internal/chat").Start(ctx, "chat "+m.Model,
		trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(
			attribute.String("gen_ai.operation.name", "chat"),
			attribute.String("gen_ai.provider.name", "openai"), // the protocol; server.address tells hosts apart
			attribute.String("gen_ai.request.model", m.Model),
		))
	if address, err := url.Parse(m.URL); err == nil {
		span.SetAttributes(attribute.String("server.address", address.Hostname()), attribute.Int("server.port", portOf(address)))
	}
	if request.MaxTokens > 0 {
		span.SetAttributes(attribute.Int("gen_ai.request.max_tokens", request.MaxTokens))
	}
	if given(request.Schema) {
		span.SetAttributes(attribute.String("gen_ai.output.type", "json"))
	}
	return ctx, span
}

func portOf(address *url.URL) int {
	port, _ := strconv.Atoi(address.Port())
	return cmp.Or(port, map[string]int{"http": 80, "https": 443}[address.Scheme])
}

func endSpan(span trace.Span, response *openai.ChatCompletionResponse, err error) {
	defer span.End()
	if len(response.Choices) > 0 {
		span.SetAttributes(
			attribute.String("gen_ai.response.id", response.ID),
			attribute.String("gen_ai.response.model", response.Model),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{string(response.Choices[0].FinishReason)}),
			attribute.Int("gen_ai.usage.input_tokens", response.Usage.PromptTokens),
			attribute.Int("gen_ai.usage.output_tokens", response.Usage.CompletionTokens),
		)
	}
	if err != nil {
		// Only the code: a host's message may quote the conversation.
		code := cmp.Or(action.Classify(err).Code, "cancelled")
		span.SetAttributes(attribute.String("error.type", code))
		span.SetStatus(codes.Error, code)
	}
}
