// Package llm holds the arguments and results of the engine's chat actions.
// "chat.complete" takes a [Request] and gives a [Reply]; "chat.slots" gives [Slots].
package llm

import "encoding/json"

// The slots that a project may fill with a chat model.
const (
	SlotDefault = "default"
	SlotAgentic = "agentic" // for reviews and verdicts; falls back to the default slot
	SlotVision  = "vision"  // reads images; has no fallback
)

// The roles of a message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// The codes with which a chat action fails.
const (
	// CodeNoModel means that no model fills the slot. Nothing was sent.
	CodeNoModel = "no_chat_model"
	// CodeBadReply means that the reply was empty, cut off, unreadable or did not fit the schema.
	CodeBadReply = "bad_reply"
	// CodeRequestFailed means that the host could not be reached or refused the request.
	CodeRequestFailed = "chat_failed"
	// CodeTimeout means that the model did not reply within its timeout.
	CodeTimeout = "chat_timeout"
)

// Request is a conversation for a chat model to continue.
type Request struct {
	Model    string    `json:"model,omitempty" jsonschema:"the slot: default, agentic or vision"`
	Messages []Message `json:"messages" jsonschema:"the conversation so far"`
	Tools    []Tool    `json:"tools,omitempty" jsonschema:"the tools that the model may call"`
	// RequireTool is passed to the host. Some hosts ignore it, so the Reply may still hold only text.
	RequireTool bool `json:"require_tool,omitempty" jsonschema:"ask for a tool call instead of text"`
	// Schema asks for Reply.Value. A reply that does not fit is sent back once for repair.
	Schema    json.RawMessage `json:"schema,omitempty" jsonschema:"the JSON schema of a typed result"`
	MaxTokens int             `json:"max_tokens,omitempty" jsonschema:"the longest reply, in tokens"`
}

// Message is one turn of a conversation.
type Message struct {
	Role       string     `json:"role" jsonschema:"system, user, assistant or tool"`
	Text       string     `json:"text,omitempty" jsonschema:"what was said"`
	Images     [][]byte   `json:"images,omitempty" jsonschema:"PNG, JPEG, GIF or WebP files"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty" jsonschema:"the calls that an assistant message made"`
	ToolCallID string     `json:"tool_call_id,omitempty" jsonschema:"the call that a tool message answers"`
}

// Tool is a function that the model may ask the caller to run.
type Tool struct {
	Name        string          `json:"name" jsonschema:"the name by which the model calls it"`
	Description string          `json:"description,omitempty" jsonschema:"what it does and when to use it"`
	Parameters  json.RawMessage `json:"parameters,omitempty" jsonschema:"the JSON schema of its arguments"`
}

// ToolCall is a model's wish to run a tool. Neither Name nor Arguments has been checked.
type ToolCall struct {
	ID        string `json:"id" jsonschema:"names the call in the tool message that answers it"`
	Name      string `json:"name" jsonschema:"the tool"`
	Arguments string `json:"arguments" jsonschema:"as the model wrote them; may be bad JSON"`
}

// Reply is what the model said. It has text, tool calls or both.
type Reply struct {
	Text      string     `json:"text" jsonschema:"what the model said"`
	ToolCalls []ToolCall `json:"tool_calls" jsonschema:"the tools that the model wants run"`
	// Value fits Request.Schema. It is null without a schema, and when the model called tools.
	Value        json.RawMessage `json:"value" jsonschema:"the typed result"`
	InputTokens  int             `json:"input_tokens" jsonschema:"tokens read, as the host counts them"`
	OutputTokens int             `json:"output_tokens" jsonschema:"tokens written, as the host counts them"`
}

// Slots says for which slots a request would find a model.
type Slots struct {
	Default bool `json:"default" jsonschema:"a default model is configured"`
	Agentic bool `json:"agentic" jsonschema:"an agentic or a default model is configured"`
	Vision  bool `json:"vision" jsonschema:"a vision model is configured"`
}
