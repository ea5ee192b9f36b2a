package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// ChatRequest is a request for a chat completion.
type ChatRequest struct {
	openai.ChatCompletionRequest
	Header http.Header
	Body   []byte
}

// Text joins the text of all messages.
func (r ChatRequest) Text() string {
	var lines []string
	for _, message := range r.Messages {
		lines = append(lines, message.Content)
		for _, part := range message.MultiContent {
			lines = append(lines, part.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Chat starts an OpenAI-compatible host that fails as OpenAI does.
func Chat(account Account, script Script[ChatRequest]) *Server[ChatRequest] {
	refuse := func(status int, code, format string, args ...any) Response {
		return JSON(status, object{"error": object{"type": "invalid_request_error", "code": code, "message": fmt.Sprintf(format, args...)}})
	}
	return serve("/v1", "/chat/completions", parseChat, func(r ChatRequest) Response {
		switch {
		case account.wrongKey(r.Header):
			return refuse(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: %s.", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		case account.wrongModel(r.Model):
			return refuse(http.StatusNotFound, "model_not_found", "The model `%s` does not exist or you do not have access to it.", r.Model)
		case !callsAreAnswered(r.Messages):
			return refuse(http.StatusBadRequest, "invalid_value", "Each tool call must be followed by one tool message with its tool_call_id.")
		}
		return script(r)
	})
}

func parseChat(header http.Header, body []byte) (ChatRequest, error) {
	request := ChatRequest{Header: header, Body: body}
	err := json.Unmarshal(body, &request.ChatCompletionRequest)
	return request, err
}

func callsAreAnswered(messages []openai.ChatCompletionMessage) bool {
	var open []openai.ToolCall
	for _, message := range messages {
		answered := slices.IndexFunc(open, func(call openai.ToolCall) bool { return call.ID == message.ToolCallID })
		switch isAnswer := message.Role == openai.ChatMessageRoleTool; {
		case isAnswer && answered >= 0:
			open = slices.Delete(open, answered, answered+1)
		case isAnswer, len(open) > 0:
			return false
		default:
			open = slices.Clone(message.ToolCalls)
		}
	}
	return len(open) == 0
}

// Say replies with text.
func Say(text string) Script[ChatRequest] { return saying(text, openai.FinishReasonStop) }

// SayCutOff replies with text that ran into the token limit.
func SayCutOff(text string) Script[ChatRequest] { return saying(text, openai.FinishReasonLength) }

// Value replies with a typed result.
func Value(value any) Script[ChatRequest] { return Say(mustJSON(value)) }

func saying(text string, finish openai.FinishReason) Script[ChatRequest] {
	return func(r ChatRequest) Response {
		return completion(r, openai.ChatCompletionMessage{Content: text}, finish)
	}
}

// ToolCall is a scripted call. Arguments that are a string are sent as they are, so they may be bad JSON.
type ToolCall struct {
	Name      string
	Arguments any
}

// CallTool replies with one tool call.
func CallTool(name string, arguments any) Script[ChatRequest] {
	return CallTools(ToolCall{name, arguments})
}

// CallTools replies with several tool calls at once.
func CallTools(calls ...ToolCall) Script[ChatRequest] {
	return func(r ChatRequest) Response {
		var message openai.ChatCompletionMessage
		for i, call := range calls {
			arguments, verbatim := call.Arguments.(string)
			if !verbatim {
				arguments = mustJSON(call.Arguments)
			}
			message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
				ID: fmt.Sprintf("call_%d_%d", len(r.Messages), i), Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Name, Arguments: arguments},
			})
		}
		return completion(r, message, openai.FinishReasonToolCalls)
	}
}

func completion(r ChatRequest, message openai.ChatCompletionMessage, finish openai.FinishReason) Response {
	message.Role = openai.ChatMessageRoleAssistant
	return JSON(http.StatusOK, object{
		"id": "chatcmpl-scripted", "object": "chat.completion", "model": r.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": tokens(len(r.Body)), "completion_tokens": tokens(len(mustJSON(message)))},
	})
}
