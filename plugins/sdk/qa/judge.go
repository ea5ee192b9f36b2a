package qa

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
)

type judgeArgs struct {
	Question string   `json:"question" jsonschema:"a statement to confirm, or the question that options answer"`
	Options  []string `json:"options,omitempty" jsonschema:"possible answers; leave out to confirm a statement"`
	Context  string   `json:"context,omitempty" jsonschema:"anything the page itself does not show"`
}

// Judge makes the judge tool for a role. Offer it only if [sdk.RunStatus] says
// that the judge can answer. The action must declare Calls("flow.judge").
func Judge(role string, situation func() (Scenario, []string)) sdk.Tool[Step] {
	return sdk.NewTool("judge", "Ask a quick closed question about the page. The answer is an opinion, never evidence.",
		func(ctx context.Context, in judgeArgs) (Step, error) {
			scenario, steps := situation()
			if len(in.Options) == 0 {
				in.Options = nil
			}
			reply, err := sdk.Call[struct {
				Answer     string
				Confidence *float64
			}](ctx, "flow.judge", map[string]any{
				"question": in.Question, "options": in.Options, "context": in.Context, "scenario": scenario.String(), "steps": steps,
			})
			step := Step{Role: role, Action: fmt.Sprintf("judge %q", in.Question), Result: reply.Answer}
			if reply.Confidence != nil {
				step.Result, step.Opinion = "", fmt.Sprintf("%s (confidence %.2f)", reply.Answer, *reply.Confidence)
			}
			return step, err
		})
}
