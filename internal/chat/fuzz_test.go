package chat_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/chat"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/plugins/sdk/llm"
)

// Whatever a host replies, the result is a bad reply or one that a caller can use and send back.
func FuzzReplies(f *testing.F) {
	url, setBody := modeltest.AnyRoute(f)
	client := chat.New(map[string]chat.Model{"default": {URL: url, Model: "small", APIKey: key}})
	for _, message := range []string{
		`"content":"{\"n\":1}"`, "\"content\":\"<think>x</think>```json\\n{\\\"n\\\":2}```\"", `"content":[{"type":"text","text":"hi"}]`, `"refusal":"` + key + `"`,
		`"tool_calls":[{"type":"function","function":{"name":"click","arguments":"{"}}]`,
	} {
		f.Add(`{"choices":[{"message":{` + message + `},"finish_reason":"stop"}],"usage":{"prompt_tokens":3,"completion_tokens":2}}`)
	}
	f.Add(`{"choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":-3}}`)
	f.Fuzz(func(t *testing.T, body string) {
		setBody(body)
		for _, request := range []llm.Request{{Messages: hello}, {Messages: hello, Schema: schema}} {
			var meter chat.Meter
			reply, err := client.Complete(chat.WithMeter(t.Context(), &meter), request)
			if min(meter.InputTokens.Load(), meter.OutputTokens.Load()) < 0 {
				t.Fatal("the reply added to the budget of tokens")
			}
			if err != nil {
				if action.Classify(err).Code != llm.CodeBadReply || strings.Contains(err.Error(), key) {
					t.Fatal(err)
				}
				continue
			}
			var value map[string]any
			_ = json.Unmarshal(reply.Value, &value)
			if n, isNumber := value["n"].(float64); request.Schema != nil && (!isNumber || n != math.Trunc(n)) || reply.Text == "" && len(reply.ToolCalls) == 0 {
				t.Fatalf("got %+v", reply)
			}
			for _, call := range reply.ToolCalls {
				if call.ID == "" {
					t.Fatalf("no message can answer %+v", call)
				}
			}
		}
	})
}
