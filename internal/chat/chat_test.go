package chat_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/chat"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/plugins/sdk/llm"
)

const key = "sk-sesame"

type script = modeltest.Script[modeltest.ChatRequest]

var (
	always = modeltest.Always[modeltest.ChatRequest]
	hello  = []llm.Message{{Role: llm.RoleUser, Text: "hello"}}
	schema = json.RawMessage(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}`)
)

func start(t *testing.T, s script, changes ...func(*chat.Model)) (*chat.Client, *modeltest.Server[modeltest.ChatRequest]) {
	host := modeltest.Chat(modeltest.Account{APIKey: key}, s)
	t.Cleanup(host.Close)
	model := chat.Model{URL: host.URL + "/", Model: "small", APIKey: key, KeyEnv: "CHAT_KEY"}
	for _, change := range changes {
		change(&model)
	}
	return chat.New(map[string]chat.Model{"default": model}), host
}

func run(ctx context.Context, client *chat.Client, name, args string) string {
	actions := client.Actions()
	result, err := actions[slices.IndexFunc(actions, func(a action.Action) bool { return a.Name == name })].Run(ctx, json.RawMessage(args))
	if err != nil {
		return action.Classify(err).Code + ": " + err.Error()
	}
	return string(result)
}

func wantFailure(t *testing.T, err error, code, says string) {
	t.Helper()
	failure, ok := errors.AsType[*action.Error](err)
	if !ok || failure.Status != action.Broke || failure.Code != code || !strings.Contains(failure.Message, says) || strings.Contains(failure.Message, "sk-") {
		t.Errorf("got %#v, want %s with %q", err, code, says)
	}
}

func TestAskIsRetriedMeteredAndTraced(t *testing.T) {
	spans := modeltest.RecordSpans(t)
	client, host := start(t, modeltest.InTurn(always(modeltest.RateLimited(0)), modeltest.Say("<think>hm</think> billing")))
	var meter chat.Meter
	if got := run(chat.WithMeter(t.Context(), &meter), client, "chat.ask", `{"prompt":"Which team?","system":"Be brief.","model":"agentic"}`); got != `{"text":"billing"}` {
		t.Fatalf("got %s", got)
	}
	sent := host.Requests()[1]
	if sent.Text() != "Be brief.\nWhich team?" || sent.Model != "small" {
		t.Errorf("sent %s", sent.Body)
	}
	if meter.Requests.Load() != 2 || meter.RequestBytes.Load() != int64(2*len(sent.Body)) || meter.InputTokens.Load() == 0 || meter.OutputTokens.Load() == 0 {
		t.Errorf("metered %+v", &meter)
	}
	span := spans()[0]
	if all := fmt.Sprint(span); span.Name != "chat small" || span.Attributes["gen_ai.usage.input_tokens"] != fmt.Sprint(meter.InputTokens.Load()) ||
		strings.Contains(all, "team") || strings.Contains(all, "billing") {
		t.Errorf("traced %+v", span)
	}
}

func TestSlots(t *testing.T) {
	client, _ := start(t, nil)
	for got, want := range map[string]string{
		run(t.Context(), client, "chat.slots", `{}`):                            `{"default":true,"agentic":true,"vision":false}`,
		run(t.Context(), chat.New(nil), "chat.slots", `{}`):                     `{"default":false,"agentic":false,"vision":false}`,
		run(t.Context(), chat.New(nil), "chat.ask", `{"prompt":"x"}`):           "no_chat_model: no chat model is configured; pass --chat-model",
		run(t.Context(), client, "chat.ask", `{"prompt":"x","model":"vision"}`): "no_chat_model: no vision model",
		run(t.Context(), client, "chat.ask", `{"prompt":"x","model":"gpt"}`):    `invalid: there is no chat model slot "gpt"`,
	} {
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestToolCallsGoRound(t *testing.T) {
	calls := modeltest.CallTools(modeltest.ToolCall{Name: "click", Arguments: map[string]int{"ref": 1}}, modeltest.ToolCall{Name: "click", Arguments: `{"ref":`})
	client, host := start(t, modeltest.InTurn(calls, modeltest.Say("done")))
	request := llm.Request{Messages: hello, Tools: []llm.Tool{{Name: "click"}}, RequireTool: true}
	reply, err := client.Complete(t.Context(), request)
	if err != nil || len(reply.ToolCalls) != 2 || reply.ToolCalls[0].Arguments != `{"ref":1}` || reply.ToolCalls[1].Arguments != `{"ref":` {
		t.Fatalf("got %+v, %v", reply, err)
	}
	request.Messages = slices.Concat(hello, []llm.Message{
		{Role: llm.RoleAssistant, ToolCalls: reply.ToolCalls},
		{Role: llm.RoleTool, ToolCallID: reply.ToolCalls[0].ID},
		{Role: llm.RoleTool, ToolCallID: reply.ToolCalls[1].ID, Text: "bad arguments"},
		{Role: llm.RoleUser, Text: "see", Images: [][]byte{[]byte("\x89PNG\r\n\x1a\n")}},
	})
	if reply, err = client.Complete(t.Context(), request); err != nil || reply.Text != "done" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	for _, want := range []string{`"tool_choice":"required"`, `"parameters":{"type":"object"`, `"arguments":"{}"`, `"content":"(empty)"`, "data:image/png;base64,"} {
		if body := string(host.Requests()[1].Body); !strings.Contains(body, want) {
			t.Errorf("%s is not in %s", want, body)
		}
	}
}

func TestTypedResults(t *testing.T) {
	good, bad := modeltest.Value(map[string]int{"n": 3}), modeltest.Value(map[string]string{"n": "three"})
	for name, c := range map[string]struct {
		script   script
		requests int
	}{
		"at once":         {good, 1},
		"in a code block": {modeltest.Say("Here:\n```json\n{\"n\":3}\n```"), 1},
		"misfit repaired": {modeltest.InTurn(bad, good), 2},
		"prose repaired":  {modeltest.InTurn(modeltest.Say("three ````"), good), 2},
	} {
		client, host := start(t, c.script)
		var meter chat.Meter
		reply, err := client.Complete(chat.WithMeter(t.Context(), &meter), llm.Request{Messages: hello, Schema: schema})
		if err != nil || string(reply.Value) != `{"n":3}` || len(host.Requests()) != c.requests || int64(reply.InputTokens) != meter.InputTokens.Load() {
			t.Errorf("%s: got %+v, %v after %d requests", name, reply, err, len(host.Requests()))
		}
	}
	client, host := start(t, bad)
	_, err := client.Complete(t.Context(), llm.Request{Messages: hello, Schema: schema})
	wantFailure(t, err, llm.CodeBadReply, "repair")
	if sent := host.Requests(); len(sent) != 2 || sent[0].ResponseFormat == nil || !strings.Contains(sent[1].Text(), "does not fit") {
		t.Errorf("sent %+v", sent)
	}
}

func TestUnusableReplies(t *testing.T) {
	raw := func(body string) script { return always(modeltest.Raw(200, body)) }
	for says, s := range map[string]script{
		"token limit":           modeltest.SayCutOff("The te"),
		"reply is empty":        modeltest.Say(" "),
		"server's log":          raw(""),
		"HTML":                  raw("<!doctype html>"),
		"cut off":               always(modeltest.Malformed()),
		"larger than":           modeltest.Say(strings.Repeat("x", modelhttp.MaxReplyBytes)),
		"upstream down":         raw(`{"error":{"message":"upstream down"}}`),
		"not a chat completion": raw(`{"choices":"none"}`),
		"declined (No.)":        raw(`{"choices":[{"message":{"refusal":"No."}}]}`),
	} {
		client, _ := start(t, s)
		_, err := client.Complete(t.Context(), llm.Request{Messages: hello})
		wantFailure(t, err, llm.CodeBadReply, says)
	}
}

func TestBadSettings(t *testing.T) {
	for _, c := range []struct {
		change     func(*chat.Model)
		code, says string
	}{
		{func(m *chat.Model) { m.APIKey = "sk-wrong" }, llm.CodeRequestFailed, "check the key in CHAT_KEY"},
		{func(m *chat.Model) { m.APIKey = "" }, llm.CodeRequestFailed, "CHAT_KEY is not set"},
		{func(m *chat.Model) { m.APIKey = "sk-a\nb" }, llm.CodeRequestFailed, "line break"},
		{func(m *chat.Model) { m.URL += "wrong" }, llm.CodeRequestFailed, "check the url"},
		{func(m *chat.Model) { m.Timeout = 20 * time.Millisecond }, llm.CodeTimeout, "raise timeout"},
	} {
		client, _ := start(t, always(modeltest.Hang()), c.change)
		_, err := client.Complete(t.Context(), llm.Request{Messages: hello})
		wantFailure(t, err, c.code, c.says)
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	client, host := start(t, modeltest.Say("hi"))
	for says, request := range map[string]llm.Request{
		"messages is empty": {Schema: schema},
		`role "human"`:      {Messages: []llm.Message{{Role: "human"}}},
		"tools is empty":    {Messages: hello, RequireTool: true},
		"max_tokens":        {Messages: hello, MaxTokens: -1},
		"PNG":               {Messages: []llm.Message{{Role: llm.RoleUser, Images: [][]byte{[]byte("text")}}}},
		"JSON schema":       {Messages: hello, Schema: json.RawMessage(`{"type":7}`)},
	} {
		_, err := client.Complete(t.Context(), request)
		wantFailure(t, err, action.CodeInvalid, says)
	}
	if sent := host.Requests(); len(sent) > 0 {
		t.Errorf("sent %+v", sent)
	}
}

func TestTheTokenLimitHasTheNameThatTheModelTakes(t *testing.T) {
	for model, want := range map[string]string{"qwen3": `"max_tokens":9`, "o3-mini": `"max_completion_tokens":9`} {
		client, host := start(t, modeltest.Say("hi"), func(m *chat.Model) { m.Model = model })
		if _, err := client.Complete(t.Context(), llm.Request{Messages: hello, MaxTokens: 9}); err != nil || !strings.Contains(string(host.Requests()[0].Body), want) {
			t.Errorf("%s: %v", model, err)
		}
	}
}

func TestCancellingIsNotTheModelsFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, _ := start(t, func(modeltest.ChatRequest) modeltest.Response {
		cancel()
		return modeltest.Hang()
	})
	if _, err := client.Complete(ctx, llm.Request{Messages: hello}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
