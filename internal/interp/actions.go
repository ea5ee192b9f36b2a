package interp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
)

// Actions are those that concern the run itself and its user.
func Actions() []action.Action {
	return []action.Action{
		action.Define("run.hand_back", "Ends the run as unknown, for the caller to go on.", action.Check, handBack),
		action.Define("run.fail", "Ends the run as failed, with a result.", action.Check, fail),
		action.Define("human.confirm", "Asks the user a yes-or-no question, or hands back if there is nobody to ask.", action.Check, confirm),
		action.Define("human.ask", "Asks the user for text, or hands back if there is nobody to ask.", action.Check, askUser),
		action.Define("run.status", "Tells what is switched on for the caller, and the chat tokens spent.", action.ReadOnly, status),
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

type failArgs struct {
	Message string          `json:"message"`
	Result  json.RawMessage `json:"result,omitempty" jsonschema:"what the caller should see"`
}

func fail(_ context.Context, in failArgs) (any, error) {
	return nil, &action.Error{Status: action.Failed, Message: in.Message, Result: in.Result}
}

// NeedsConfirmation is the reason with which human.confirm hands back.
const NeedsConfirmation = "needs_confirmation"

type confirmArgs struct {
	Prompt   string          `json:"prompt"`
	HandBack json.RawMessage `json:"hand_back,omitempty" jsonschema:"what the caller gets if there is nobody to ask"`
}

func confirm(ctx context.Context, in confirmArgs) (bool, error) {
	r := frameOf(ctx).run
	switch {
	case r.Consented:
		return true, nil
	case r.Confirm == nil:
		return false, &action.Error{Status: action.Unknown, Code: NeedsConfirmation, Message: in.Prompt, Result: in.HandBack}
	}
	r.asking.Lock()
	defer r.asking.Unlock()
	return r.Confirm(ctx, in.Prompt)
}

type askArgs struct {
	confirmArgs
	Options []string `json:"options,omitempty" jsonschema:"the allowed answers"`
}

func askUser(ctx context.Context, in askArgs) (string, error) {
	r := frameOf(ctx).run
	if r.Ask == nil {
		message := in.Prompt
		if len(in.Options) > 0 {
			message += " (" + strings.Join(in.Options, ", ") + ")"
		}
		return "", &action.Error{Status: action.Unknown, Code: "needs_text", Message: message, Result: in.HandBack}
	}
	r.asking.Lock()
	defer r.asking.Unlock()
	answer, err := r.Ask(ctx, in.Prompt, in.Options)
	if err == nil && len(in.Options) > 0 && !slices.Contains(in.Options, answer) {
		err = action.Invalid("the answer %q is not one of: %s", answer, strings.Join(in.Options, ", "))
	}
	return answer, err
}

func frameOf(ctx context.Context) frame { return action.CallerOf(ctx).(caller).frame }

func status(ctx context.Context, _ struct{}) (action.RunStatus, error) {
	const bytesPerToken = 4
	f := frameOf(ctx)
	usage := f.usage()
	return action.RunStatus{
		Judge:  !f.switches.ToolOff && !f.inVerdict && f.Gate.Understands(),
		Direct: !f.switches.DirectOff, Consented: f.Consented,
		ChatTokens: cmp.Or(usage.ChatInputTokens+usage.ChatOutputTokens, usage.ChatRequestBytes/bytesPerToken),
	}, nil
}
