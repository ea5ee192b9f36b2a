package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/llm"
)

// Ask gets a reply of type T, a struct, from a chat model. The action must declare Calls("chat.complete").
func Ask[T any](ctx context.Context, request llm.Request) (T, error) {
	var value T
	var err error
	if request.Schema, err = json.Marshal(action.SchemaOf[T]()); err != nil {
		return value, err
	}
	reply, err := Call[llm.Reply](ctx, "chat.complete", request)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(reply.Value, &value); err != nil {
		return value, fmt.Errorf("the chat model's reply does not fit: %w", err)
	}
	return value, nil
}

// Prompt makes a request to the model in a slot ("" is the default one) from instructions and what to apply them to.
// Put what does not change first: hosts cache a request's beginning.
func Prompt(slot, instructions string, parts ...string) llm.Request {
	return llm.Request{Model: slot, Messages: []llm.Message{
		{Role: "system", Text: instructions},
		{Role: "user", Text: strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")},
	}}
}

// Section is a part of a [Prompt] under a heading. Without text it is left out.
func Section(heading string, lines ...string) string {
	if text := strings.Join(lines, "\n"); text != "" {
		return "## " + heading + "\n" + text
	}
	return ""
}
