// Package chat gives the engine its chat actions, on any OpenAI-compatible host.
package chat

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/plugins/sdk/llm"
)

// DefaultTimeout leaves a local host time to load its model.
const DefaultTimeout = 2 * time.Minute

// Model is a chat model on a host.
type Model struct {
	URL    string // the API's base, such as https://api.openai.com/v1
	Model  string
	APIKey string
	KeyEnv string // the variable that holds the key, for messages
	// Timeout bounds one request with its retries. Zero means DefaultTimeout.
	Timeout time.Duration
	// BeforeRequest, if set, is called before anything is sent.
	BeforeRequest func()
}

// Client sends each request to the model in its slot. It is safe for concurrent use.
type Client struct{ models map[string]Model }

// New makes a client of models by slot. It sends nothing until it is asked.
func New(models map[string]Model) *Client {
	models = maps.Clone(models)
	if _, filled := models[llm.SlotAgentic]; !filled {
		if model, ok := models[llm.SlotDefault]; ok {
			models[llm.SlotAgentic] = model
		}
	}
	return &Client{models: models}
}

// Actions gives chat.ask, chat.complete and chat.slots.
func (c *Client) Actions() []action.Action {
	ask := action.Define("chat.ask", "Ask a chat model for text, for one of some options, or for a value of a type.", action.Ordinary, c.ask)
	ask.Typed = true
	return []action.Action{
		ask,
		action.Define("chat.complete", "Continue a conversation, with tools or a typed result.", action.Ordinary, c.Complete),
		action.Define("chat.slots", "Tell which chat models are configured.", action.ReadOnly, c.slots),
	}
}

func (c *Client) slots(context.Context, struct{}) (llm.Slots, error) {
	filled := func(slot string) bool {
		_, ok := c.models[slot]
		return ok
	}
	return llm.Slots{Default: filled(llm.SlotDefault), Agentic: filled(llm.SlotAgentic), Vision: filled(llm.SlotVision)}, nil
}

// Complete continues a conversation. Its error is that of ctx or an *action.Error.
func (c *Client) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	model, err := c.model(ctx, request.Model)
	if err != nil {
		return llm.Reply{}, err
	}
	if given(request.Schema) {
		return model.typed(ctx, request)
	}
	return model.exchange(ctx, request)
}

// model finds the model in a slot, for a request that is about to be sent.
func (c *Client) model(ctx context.Context, slot string) (Model, error) {
	slot = cmp.Or(slot, llm.SlotDefault)
	model, ok := c.models[slot]
	switch {
	case ok:
		if model.BeforeRequest != nil && !modelhttp.Withheld(ctx) {
			model.BeforeRequest()
		}
		return model, nil
	case slot == llm.SlotVision:
		return model, action.Break(llm.CodeNoModel, `no vision model is configured; add a chat_model "vision" block to engine.hcl (--chat-model sets only the default model)`)
	case slot == llm.SlotDefault, slot == llm.SlotAgentic:
		return model, action.Break(llm.CodeNoModel, `no chat model is configured; pass --chat-model (such as ollama/qwen3), or add a chat_model "default" block to engine.hcl`)
	}
	return model, action.Invalid("there is no chat model slot %q; use default, agentic or vision", slot)
}
