package tester

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

var (
	//go:embed steps.md
	stepsPrompt string
	//go:embed see.md
	seePrompt string
	//go:embed point.md
	pointPrompt string
)

// situation is all that the model knows in a turn. There is no conversation, so requests stay bounded.
type situation struct {
	Scenario  qa.Scenario  `json:"scenario"`
	Plan      string       `json:"plan"`
	Marker    string       `json:"marker"`
	Offer     offer        `json:"offer" jsonschema:"which optional tools are on offer"`
	Knowledge string       `json:"knowledge"`
	Steps     []string     `json:"steps"`
	Outcomes  []qa.Status  `json:"outcomes" jsonschema:"the status of each expected outcome"`
	Guidance  string       `json:"guidance"`
	Page      web.Snapshot `json:"page"`
}

type calls struct {
	Calls []call `json:"calls"`
}

type call struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments" jsonschema:"a JSON object"`
}

func nextSteps(ctx context.Context, now situation) (calls, error) {
	var outcomes []string
	for i, status := range now.Outcomes {
		outcomes = append(outcomes, fmt.Sprintf("%d. %s", i+1, status))
	}
	// The tools are only described here, so they need no trial.
	reply, err := new(trial).tools(now.Offer).Choose(ctx, sdk.Prompt("", stepsPrompt,
		now.Scenario.String(), sdk.Section("Pilot's plan", now.Plan), sdk.Section("Marker", now.Marker),
		sdk.Section("Knowledge", now.Knowledge), sdk.Section("Your steps so far", now.Steps...), sdk.Section("Outcomes", outcomes...),
		sdk.Section("Pilot's guidance", now.Guidance), sdk.Section("Page", now.Page.String())))
	var next calls
	for _, made := range reply.ToolCalls {
		next.Calls = append(next.Calls, call{Tool: made.Name, Arguments: made.Arguments})
	}
	return next, err
}

// aboutScreenshot makes a request to the vision model.
func aboutScreenshot(ctx context.Context, instructions, question string) (llm.Request, error) {
	shot, err := sdk.Call[web.Screenshot](ctx, "browser.screenshot", web.NoArgs{})
	request := sdk.Prompt("vision", instructions, fmt.Sprintf("The screenshot is %d by %d pixels.", shot.Width, shot.Height), question)
	request.Messages[1].Images = [][]byte{shot.PNG}
	return request, err
}

type seeArgs struct {
	Question string `json:"question"`
}

func see(ctx context.Context, in seeArgs) (string, error) {
	request, err := aboutScreenshot(ctx, seePrompt, in.Question)
	if err != nil {
		return "", err
	}
	reply, err := sdk.Call[llm.Reply](ctx, "chat.complete", request)
	return reply.Text, err
}

type sought struct {
	Element string `json:"element" jsonschema:"how it looks and where it is"`
}

type point struct {
	Found bool    `json:"found"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}

func findPoint(ctx context.Context, in sought) (point, error) {
	request, err := aboutScreenshot(ctx, pointPrompt, in.Element)
	if err != nil {
		return point{}, err
	}
	return sdk.Ask[point](ctx, request)
}
