package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/llm"
)

// typed gets a value that fits the request's schema, with one round of repair.
func (m Model) typed(ctx context.Context, request llm.Request) (llm.Reply, error) {
	schema, err := resolve(request.Schema)
	if err != nil {
		return llm.Reply{}, action.Invalid("schema is not a usable JSON schema: %v", err)
	}
	request.Messages = withInstruction(request.Messages, "Give your result as one JSON value, and nothing else, that fits this JSON schema: "+string(request.Schema))
	return m.repaired(ctx, request, "the schema", "the corrected JSON", func(text string) (json.RawMessage, error) { return valueIn(text, schema) })
}

// repaired gets a reply from which read can take a value. One that does not fit is sent back once.
func (m Model) repaired(ctx context.Context, request llm.Request, rule, wanted string, read func(text string) (json.RawMessage, error)) (llm.Reply, error) {
	var spent llm.Reply
	var misfit error
	for range 2 {
		reply, err := m.exchange(ctx, request)
		if err != nil {
			return llm.Reply{}, err
		}
		reply.InputTokens += spent.InputTokens
		reply.OutputTokens += spent.OutputTokens
		if len(reply.ToolCalls) > 0 && len(request.Tools) > 0 {
			return reply, nil
		}
		if reply.Value, misfit = read(reply.Text); misfit == nil {
			return reply, nil
		}
		spent = reply
		request.Messages = append(request.Messages,
			llm.Message{Role: llm.RoleAssistant, Text: reply.Text},
			llm.Message{Role: llm.RoleUser, Text: fmt.Sprintf("That does not fit %s: %v. Reply with %s alone.", rule, misfit, wanted)})
	}
	return llm.Reply{}, m.broke(llm.CodeBadReply, "the reply does not fit %s, even after a repair round (%s); use a stronger model or a simpler request", rule, m.host().Excerpt(misfit.Error()))
}

func resolve(text json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// withInstruction repeats in words what response_format says, since some hosts
// ignore that field. It keeps to one system message, as many chat templates demand.
func withInstruction(messages []llm.Message, instruction string) []llm.Message {
	if len(messages) == 0 {
		return nil
	}
	if messages[0].Role != llm.RoleSystem {
		return append([]llm.Message{{Role: llm.RoleSystem, Text: instruction}}, messages...)
	}
	messages = slices.Clone(messages)
	messages[0].Text += "\n\n" + instruction
	return messages
}

// valueIn reads JSON that stands alone or in a Markdown code block.
func valueIn(text string, schema *jsonschema.Resolved) (json.RawMessage, error) {
	if first, last := strings.Index(text, "```"), strings.LastIndex(text, "```"); last >= first+3 && !json.Valid([]byte(text)) {
		text = strings.TrimSpace(strings.TrimPrefix(text[first+3:last], "json"))
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	if err := schema.Validate(value); err != nil {
		return nil, err
	}
	return json.RawMessage(text), nil
}
