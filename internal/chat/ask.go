package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/llm"
)

type askArgs struct {
	Prompt  string          `json:"prompt" jsonschema:"what to ask"`
	System  string          `json:"system,omitempty" jsonschema:"standing instructions"`
	Model   string          `json:"model,omitempty" jsonschema:"the slot: default, agentic or vision"`
	Options []string        `json:"options,omitempty" jsonschema:"the allowed answers; text is then exactly one of them"`
	Returns json.RawMessage `json:"returns,omitempty" jsonschema:"the type of value, such as list(string); from a plugin, a JSON schema"`
}

type askResult struct {
	Text  string          `json:"text" jsonschema:"what the model said"`
	Value json.RawMessage `json:"value,omitempty" jsonschema:"the typed result, with returns"`
}

func (c *Client) ask(ctx context.Context, args askArgs) (askResult, error) {
	request := llm.Request{Model: args.Model}
	if args.System != "" {
		request.Messages = append(request.Messages, llm.Message{Role: llm.RoleSystem, Text: args.System})
	}
	request.Messages = append(request.Messages, llm.Message{Role: llm.RoleUser, Text: args.Prompt})
	switch {
	case len(args.Options) > 0 && given(args.Returns):
		return askResult{}, action.Invalid("chat.ask takes options or returns, not both; remove one")
	case len(args.Options) > 0:
		return c.askForOption(ctx, request, args.Options)
	case given(args.Returns):
		return c.askForValue(ctx, request, args.Returns)
	}
	reply, err := c.Complete(ctx, request)
	return askResult{Text: reply.Text}, err
}

// askForValue wraps any type but an object in one, since hosts take no other schema.
func (c *Client) askForValue(ctx context.Context, request llm.Request, schema json.RawMessage) (askResult, error) {
	var root struct{ Type any }
	wrapped := json.Unmarshal(schema, &root) != nil || root.Type != "object"
	if request.Schema = schema; wrapped {
		request.Schema = fmt.Appendf(nil, `{"type":"object","properties":{"value":%s},"required":["value"]}`, schema)
	}
	reply, err := c.Complete(ctx, request)
	result := askResult{Value: reply.Value}
	if err == nil && wrapped {
		result.Value = nil
		err = json.Unmarshal(reply.Value, &result)
	}
	result.Text = reply.Text
	return result, err
}

func (c *Client) askForOption(ctx context.Context, request llm.Request, options []string) (result askResult, err error) {
	model, err := c.model(ctx, request.Model)
	if err != nil {
		return result, err
	}
	listed, _ := json.Marshal(options) // strings always marshal
	request.Messages = withInstruction(request.Messages, "Reply with exactly one of these answers, and nothing else: "+string(listed))
	_, err = model.repaired(ctx, request, "the allowed answers", "one of them", func(text string) (json.RawMessage, error) {
		var err error
		result.Text, err = optionIn(text, options)
		return nil, err
	})
	return result, err
}

// optionIn forgives letter case, quotes, emphasis and a full stop, unless these tell options apart.
func optionIn(text string, options []string) (string, error) {
	if text = strings.TrimSpace(text); slices.Contains(options, text) {
		return text, nil
	}
	bare := func(s string) string { return strings.Trim(s, " \t\r\n\"'`*.") }
	alike := slices.DeleteFunc(slices.Clone(options), func(option string) bool { return !strings.EqualFold(bare(option), bare(text)) })
	if len(slices.Compact(alike)) != 1 {
		return "", errors.New("it is not one of them")
	}
	return alike[0], nil
}
