package navigator

import (
	"context"
	_ "embed"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

//go:embed move.md
var movePrompt string

type situation struct {
	Target  string   `json:"target" jsonschema:"the page, in words"`
	Page    web.Page `json:"page"`
	History []string `json:"history" jsonschema:"the moves so far"`
}

// The kinds of move. Each is also the name of a tool.
const (
	follow  = "follow"
	back    = "back"
	search  = "find"
	arrived = "arrived"
	giveUp  = "give_up"
)

type move struct {
	Kind string `json:"kind" jsonschema:"follow, back, find, arrived or give_up"`
	Ref  string `json:"ref,omitempty" jsonschema:"the control to click"`
	Text string `json:"text,omitempty" jsonschema:"what to find, or why to give up"`
}

func moveTools() sdk.Tools[move] {
	type link struct {
		Ref string `json:"ref"`
	}
	type words struct {
		Text string `json:"text"`
	}
	type cause struct {
		Reason string `json:"reason"`
	}
	plain := func(kind string) func(context.Context, struct{}) (move, error) {
		return func(context.Context, struct{}) (move, error) { return move{Kind: kind}, nil }
	}
	return sdk.Tools[move]{
		sdk.NewTool(follow, "Click a listed link, tab or menu.", func(_ context.Context, in link) (move, error) {
			return move{Kind: follow, Ref: in.Ref}, nil
		}),
		sdk.NewTool(back, "Return to the previous page.", plain(back)),
		sdk.NewTool(search, "List the controls near some words, on a page too long to list whole.", func(_ context.Context, in words) (move, error) {
			return move{Kind: search, Text: in.Text}, nil
		}),
		sdk.NewTool(arrived, "The current page is the target.", plain(arrived)),
		sdk.NewTool(giveUp, "Nothing leads to the target.", func(_ context.Context, in cause) (move, error) {
			return move{Kind: giveUp, Text: in.Reason}, nil
		}),
	}
}

func nextMove(ctx context.Context, now situation) (move, error) {
	tools := moveTools()
	reply, err := tools.Choose(ctx, sdk.Prompt("", movePrompt,
		sdk.Section("Target", now.Target), sdk.Section("Moves so far", now.History...), sdk.Section("Page", now.Page.String())))
	if err != nil {
		return move{}, err
	}
	if len(reply.ToolCalls) == 0 {
		return move{}, sdk.Fail(sdk.CodeBadToolCall, "The reply called no tool.")
	}
	return tools.Run(ctx, reply.ToolCalls[0]) // later calls would be about a page that the model has not seen
}
