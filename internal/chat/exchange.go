package chat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	openai "github.com/sashabaranov/go-openai"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/plugins/sdk/llm"
)

// exchange is one request and its reply, timed, metered and traced.
func (m Model) exchange(caller context.Context, request llm.Request) (reply llm.Reply, err error) {
	wire, err := encode(m.Model, request)
	if err != nil {
		return reply, err
	}
	var response openai.ChatCompletionResponse
	ctx, span := m.startSpan(caller, request)
	defer func() { endSpan(span, &response, err) }()
	timeout := cmp.Or(m.Timeout, DefaultTimeout)
	ctx, cancel := patience.WithTimeout(ctx, timeout)
	defer cancel()

	via := &courier{host: m.host()}
	response, err = via.send(ctx, wire)
	usage := &response.Usage
	usage.PromptTokens, usage.CompletionTokens = max(0, usage.PromptTokens), max(0, usage.CompletionTokens) // or they would stretch a budget
	meter := meterOf(ctx)
	meter.InputTokens.Add(int64(usage.PromptTokens))
	meter.OutputTokens.Add(int64(usage.CompletionTokens))

	failure, fromHost := errors.AsType[*modelhttp.Error](err)
	switch {
	case err == nil:
		return m.decode(&response, via.reply)
	case caller.Err() != nil:
		return reply, caller.Err()
	case ctx.Err() != nil:
		return reply, m.broke(llm.CodeTimeout, "no reply within %v; raise timeout in its chat_model block, or use a faster model", timeout)
	case fromHost && failure.Cause == modelhttp.BadReply:
		return reply, m.broke(llm.CodeBadReply, "%v", failure)
	case via.reply != nil:
		return reply, m.broke(llm.CodeBadReply, "the reply is not a chat completion (%v); check that the url is an OpenAI-compatible API", err)
	}
	return reply, m.broke(llm.CodeRequestFailed, "%v", err)
}

func (m Model) broke(code, format string, args ...any) error {
	return action.Break(code, "chat model %q: "+format, append([]any{m.Model}, args...)...)
}

func (m Model) host() modelhttp.Host {
	return modelhttp.Host{URL: m.URL, Model: m.Model, APIKey: m.APIKey, KeyEnv: m.KeyEnv}.Chat()
}

// courier carries one of the library's requests through modelhttp, which owns the address, key and retries.
type courier struct {
	host  modelhttp.Host
	reply []byte // the body, once the host has answered with success
}

func (c *courier) send(ctx context.Context, request openai.ChatCompletionRequest) (openai.ChatCompletionResponse, error) {
	return openai.NewClientWithConfig(openai.ClientConfig{HTTPClient: c}).CreateChatCompletion(ctx, request)
}

func (c *courier) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	reply, attempts, err := c.host.Post(request.Context(), body)
	meter := meterOf(request.Context())
	meter.Requests.Add(int64(attempts))
	meter.RequestBytes.Add(int64(attempts * len(body)))
	if err != nil {
		return nil, err
	}
	c.reply = reply
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}
