package navigator

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

//go:embed move.md
var movePrompt string

type situation struct {
	Target  string   `json:"target" jsonschema:"the page, in words"`
	Page    web.Page `json:"page" jsonschema:"the current page, with only the links that may be followed"`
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
	Ref  string `json:"ref,omitempty" jsonschema:"the link to follow"`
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
		sdk.NewTool(follow, "Follow a listed link.", func(_ context.Context, in link) (move, error) {
			return move{Kind: follow, Ref: in.Ref}, nil
		}),
		sdk.NewTool(back, "Return to the previous page.", plain(back)),
		sdk.NewTool(search, "List the links near some words, on a page too long to list whole.", func(_ context.Context, in words) (move, error) {
			return move{Kind: search, Text: in.Text}, nil
		}),
		sdk.NewTool(arrived, "The current page is the target.", plain(arrived)),
		sdk.NewTool(giveUp, "No link leads to the target.", func(_ context.Context, in cause) (move, error) {
			return move{Kind: giveUp, Text: in.Reason}, nil
		}),
	}
}

func nextMove(ctx context.Context, now situation) (move, error) {
	tools := moveTools()
	reply, err := tools.Choose(ctx, sdk.Prompt("", movePrompt, now.String()))
	if err != nil {
		return move{}, err
	}
	if len(reply.ToolCalls) == 0 {
		return move{}, sdk.Fail(sdk.CodeBadToolCall, "The reply called no tool.")
	}
	return tools.Run(ctx, reply.ToolCalls[0]) // later calls would be about a page that the model has not seen
}

// String is what the model reads. Page text is quoted, so it cannot pass for a line of ours.
func (s situation) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Target: %q\n\nMoves so far:\n", s.Target)
	for i, note := range s.History {
		fmt.Fprintf(&out, "%d. %q\n", i+1, note)
	}
	fmt.Fprintf(&out, "\nURL: %s\nTitle: %q\nHeading: %q\nText: %.2000q\n\nLinks:\n", s.Page.URL, s.Page.Title, s.Page.Heading, s.Page.Text)
	for _, link := range s.Page.Controls {
		if link.Href != nil {
			fmt.Fprintf(&out, "[%s] link %q %q %s\n", link.Ref, link.Name, link.Context, *link.Href)
		}
	}
	if s.Page.Omitted > 0 {
		fmt.Fprintf(&out, "%d more controls are not listed.\n", s.Page.Omitted)
	}
	return out.String()
}
