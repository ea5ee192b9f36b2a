package sdk

import (
	"context"
	"encoding/json"
	"fmt"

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
