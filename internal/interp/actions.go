package interp

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/engine/engine/internal/action"
)

// Actions are those that concern the run itself.
func Actions() []action.Action {
	return []action.Action{
		action.Define("run.hand_back", "Ends the run as unknown, for the caller to go on.", action.Check, handBack),
		action.Define("run.status", "Tells whether the judge tool can answer, and the chat tokens spent.", action.ReadOnly, status),
	}
}

type handBackArgs struct {
	Reason  string          `json:"reason" jsonschema:"a word for programs, such as needs_text"`
	Message string          `json:"message,omitempty" jsonschema:"a sentence for people"`
	Result  json.RawMessage `json:"result,omitempty" jsonschema:"what the caller needs to go on"`
}

func handBack(_ context.Context, in handBackArgs) (any, error) {
	message := cmp.Or(in.Message, "The run was handed back: "+in.Reason+".")
	return nil, &action.Error{Status: action.Unknown, Code: in.Reason, Message: message, Result: in.Result}
}

func status(ctx context.Context, _ struct{}) (action.RunStatus, error) {
	const bytesPerToken = 4
	f := action.CallerOf(ctx).(caller).frame
	usage := f.usage()
	return action.RunStatus{
		Judge:      !f.switches.ToolOff && !f.inVerdict && f.Gate.Understands(),
		ChatTokens: cmp.Or(usage.ChatInputTokens+usage.ChatOutputTokens, usage.ChatRequestBytes/bytesPerToken),
	}, nil
}
