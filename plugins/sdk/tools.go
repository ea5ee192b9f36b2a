package sdk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/llm"
)

// CodeBadToolCall marks a tool call that names no tool or does not fit its
// arguments. It is a failure, to be shown to the model.
const CodeBadToolCall = "bad_tool_call"

// Tool is a typed function that a chat model may call. Every tool of a set gives an Out.
type Tool[Out any] struct {
	name, description string
	parameters        func() (json.RawMessage, error)
	run               func(ctx context.Context, arguments string) (Out, error)
}

// NewTool makes a tool of a function over a struct, tagged as for [Define].
func NewTool[In, Out any](name, description string, fn func(context.Context, In) (Out, error)) Tool[Out] {
	schema := action.SchemaOf[In]()
	run := func(ctx context.Context, arguments string) (out Out, err error) {
		var in In
		var given map[string]any
		raw := []byte(cmp.Or(strings.TrimSpace(arguments), "{}"))
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := cmp.Or(json.Unmarshal(raw, &given), decoder.Decode(&in)); err != nil {
			return out, Fail(CodeBadToolCall, "The arguments of %s do not fit: %v.", name, err)
		}
		for _, required := range schema.Required {
			if given[required] == nil {
				return out, Fail(CodeBadToolCall, "%s needs the argument %q.", name, required)
			}
		}
		return fn(ctx, in)
	}
	parameters := sync.OnceValues(func() (json.RawMessage, error) { return json.Marshal(schema) })
	return Tool[Out]{name: name, description: description, parameters: parameters, run: run}
}

// Tools is what a chat model is offered in one request.
type Tools[Out any] []Tool[Out]

// Choose asks a chat model which of the tools to call. The action must declare Calls("chat.complete").
func (t Tools[Out]) Choose(ctx context.Context, request llm.Request) (llm.Reply, error) {
	request.RequireTool, request.Tools = true, make([]llm.Tool, len(t))
	for i, tool := range t {
		parameters, err := tool.parameters()
		if err != nil {
			return llm.Reply{}, fmt.Errorf("tool %s: %w", tool.name, err)
		}
		request.Tools[i] = llm.Tool{Name: tool.name, Description: tool.description, Parameters: parameters}
	}
	return Call[llm.Reply](ctx, "chat.complete", request)
}

// Run carries out one of a model's calls. A tool that is not in the set is refused.
func (t Tools[Out]) Run(ctx context.Context, call llm.ToolCall) (out Out, err error) {
	i := slices.IndexFunc(t, func(tool Tool[Out]) bool { return tool.name == call.Name })
	if i < 0 {
		return out, Fail(CodeBadToolCall, "There is no tool %q here.", call.Name)
	}
	return t[i].run(ctx, call.Arguments)
}
