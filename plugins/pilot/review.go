package pilot

import (
	"context"
	_ "embed"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
)

//go:embed review.md
var reviewPrompt string

// maxQuestions bounds the rounds in which Pilot may ask the judge before it must advise.
const maxQuestions = 2

func review(ctx context.Context, in qa.Review) (qa.Guidance, error) {
	page, err := look(ctx, in.Scenario)
	if err != nil {
		return qa.Guidance{}, err
	}
	status, err := sdk.RunStatus(ctx)
	if err != nil {
		return qa.Guidance{}, err
	}
	var advice *qa.Guidance
	advise := sdk.NewTool("advise", "End the review.", func(_ context.Context, given qa.Guidance) (qa.Step, error) {
		advice = &given
		return qa.Step{Role: "pilot", Action: "review", Result: given.Guidance}, nil
	})

	var answers []string
	for round := 0; advice == nil && round <= maxQuestions; round++ {
		tools := sdk.Tools[qa.Step]{advise}
		if status.Judge && round < maxQuestions {
			tools = append(tools, qa.Judge("pilot", func() (qa.Scenario, []string) { return in.Scenario, in.RecentSteps }))
		}
		reply, err := tools.Choose(ctx, sdk.Prompt(slot, reviewPrompt, in.Scenario.String(),
			sdk.Section("Tester's recent steps", in.RecentSteps...), sdk.Section("Page", page.String()), sdk.Section("Your calls", answers...)))
		if err != nil {
			return qa.Guidance{}, err
		}
		if len(reply.ToolCalls) == 0 { // some hosts cannot be made to call a tool
			return qa.Guidance{Guidance: reply.Text}, qa.Record(ctx, qa.Step{Role: "pilot", Action: "review", Result: reply.Text})
		}
		step, err := tools.Run(ctx, reply.ToolCalls[0])
		if sdk.Failed(err) {
			step = qa.Step{Role: "pilot", Action: reply.ToolCalls[0].Name, Result: err.Error(), Failed: true}
		} else if err != nil {
			return qa.Guidance{}, err
		}
		if err := qa.Record(ctx, step); err != nil {
			return qa.Guidance{}, err
		}
		answers = append(answers, step.String())
	}
	if advice == nil {
		return qa.Guidance{}, nil
	}
	return *advice, nil
}
