// Package pilot is the role that plans a scenario, reviews Tester's progress and gives the verdict.
// It uses the agentic chat model.
package pilot

import (
	"context"
	_ "embed"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

const (
	slot         = "agentic"
	snapshotSize = 4000
)

// Plugin returns the role.
func Plugin() sdk.Plugin {
	common := sdk.Calls("browser.snapshot", "chat.complete", "qa.record")
	return sdk.Plugin{Name: "pilot", Actions: []sdk.Action{
		sdk.Define("plan", "Plans a scenario from the current page.", plan, common, sdk.Calls("qa.knowledge")),
		sdk.Define("review", "Reviews Tester's recent steps, and gives guidance if they need it.", review, common, sdk.Calls("run.status", "flow.judge")),
		sdk.Define("verdict", "Gives the verdict on a scenario.", verdict, common, sdk.Sealed),
	}}
}

func look(ctx context.Context, scenario qa.Scenario) (web.Snapshot, error) {
	return sdk.Call[web.Snapshot](ctx, "browser.snapshot", web.SnapshotArgs{MaxChars: snapshotSize, Focus: scenario.String()})
}

//go:embed plan.md
var planPrompt string

type planArgs struct {
	Scenario qa.Scenario `json:"scenario"`
}

func plan(ctx context.Context, in planArgs) (string, error) {
	page, err := look(ctx, in.Scenario)
	if err != nil {
		return "", err
	}
	knowledge, err := sdk.Call[string](ctx, "qa.knowledge", qa.KnowledgeArgs{URL: page.URL})
	if err != nil {
		return "", err
	}
	reply, err := sdk.Call[llm.Reply](ctx, "chat.complete", sdk.Prompt(slot, planPrompt,
		in.Scenario.String(), sdk.Section("Knowledge", knowledge), sdk.Section("Page", page.String())))
	if err != nil {
		return "", err
	}
	return reply.Text, qa.Record(ctx, qa.Step{Role: "pilot", Action: "plan", Result: reply.Text})
}
