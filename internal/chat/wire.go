package chat

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/plugins/sdk/llm"
)

var (
	roles        = []string{llm.RoleSystem, llm.RoleUser, llm.RoleAssistant, llm.RoleTool}
	noParameters = json.RawMessage(`{"type":"object","properties":{}}`)
)

// given is false for an optional JSON argument that is absent or null.
func given(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func encode(model string, request llm.Request) (openai.ChatCompletionRequest, error) {
	wire := openai.ChatCompletionRequest{Model: model, MaxTokens: request.MaxTokens}
	if modelhttp.IsReasoningModel(model) {
		wire = openai.ChatCompletionRequest{Model: model, MaxCompletionTokens: request.MaxTokens}
	}
	switch {
	case len(request.Messages) == 0:
		return wire, action.Invalid("messages is empty; give at least one message")
	case request.RequireTool && len(request.Tools) == 0:
		return wire, action.Invalid("require_tool is set but tools is empty; give at least one tool")
	case request.MaxTokens < 0:
		return wire, action.Invalid("max_tokens is %d; give a positive number or leave it out", request.MaxTokens)
	}
	for _, message := range request.Messages {
		encoded, err := encodeMessage(message)
		if err != nil {
			return wire, err
		}
		wire.Messages = append(wire.Messages, encoded)
	}
	for _, tool := range request.Tools {
		if !given(tool.Parameters) {
			tool.Parameters = noParameters
		}
		wire.Tools = append(wire.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	if request.RequireTool {
		wire.ToolChoice = "required"
	}
	if given(request.Schema) {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "result", Schema: request.Schema},
		}
	}
	return wire, nil
}

func encodeMessage(message llm.Message) (openai.ChatCompletionMessage, error) {
	wire := openai.ChatCompletionMessage{Role: message.Role, ToolCallID: message.ToolCallID}
	if !slices.Contains(roles, message.Role) {
		return wire, action.Invalid("a message has the role %q; use one of: %s", message.Role, strings.Join(roles, ", "))
	}
	for _, call := range message.ToolCalls {
		// Hosts refuse a whole conversation that repeats a model's own bad JSON.
		if !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
		}
		wire.ToolCalls = append(wire.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	if len(message.Images) == 0 {
		wire.Content = message.Text
		if wire.Content == "" && len(wire.ToolCalls) == 0 {
			wire.Content = "(empty)" // hosts refuse a message with no content
		}
		return wire, nil
	}
	if message.Text != "" {
		wire.MultiContent = []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: message.Text}}
	}
	for _, image := range message.Images {
		kind := http.DetectContentType(image)
		if !strings.HasPrefix(kind, "image/") {
			return wire, action.Invalid("an image holds %s; give a PNG, JPEG, GIF or WebP file", kind)
		}
		wire.MultiContent = append(wire.MultiContent, openai.ChatMessagePart{
			Type:     openai.ChatMessagePartTypeImageURL,
			ImageURL: &openai.ChatMessageImageURL{URL: "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(image)},
		})
	}
	return wire, nil
}

func (m Model) decode(response *openai.ChatCompletionResponse, body []byte) (llm.Reply, error) {
	unusable := func(format string, args ...any) (llm.Reply, error) {
		return llm.Reply{}, m.broke(llm.CodeBadReply, format, args...)
	}
	if len(response.Choices) == 0 {
		said := cmp.Or(m.host().Excerpt(modelhttp.Complaint(body)), "the host gave no reason")
		return unusable("the reply holds no message (%s); check that the url is an OpenAI-compatible API", said)
	}
	choice := response.Choices[0]
	reply := llm.Reply{
		Text: spokenText(choice.Message), ToolCalls: []llm.ToolCall{},
		InputTokens: response.Usage.PromptTokens, OutputTokens: response.Usage.CompletionTokens,
	}
	for _, call := range choice.Message.ToolCalls {
		if call.ID == "" {
			call.ID = "call_" + rand.Text()
		}
		reply.ToolCalls = append(reply.ToolCalls, llm.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	switch {
	case choice.FinishReason == openai.FinishReasonLength:
		return unusable("the reply was cut off at the token limit; raise max_tokens or the host's context size, or ask for less")
	case choice.FinishReason == openai.FinishReasonContentFilter, choice.Message.Refusal != "":
		return unusable("the model declined (%s); reword the request", cmp.Or(m.host().Excerpt(choice.Message.Refusal), "content filter"))
	case reply.Text == "" && len(reply.ToolCalls) == 0:
		return unusable("the reply is empty; try again, or use another model")
	}
	return reply, nil
}

// spokenText leaves out the reasoning that some local models put before their reply.
func spokenText(message openai.ChatCompletionMessage) string {
	text := message.Content
	for _, part := range message.MultiContent {
		text += part.Text
	}
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return strings.TrimSpace(text)
}
