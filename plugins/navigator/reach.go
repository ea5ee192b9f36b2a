package navigator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/web"
)

const maxMoves = 12

type reachArgs struct {
	Target string `json:"target" jsonschema:"the page, in words"`
}

type reached struct {
	Page  web.Page `json:"page"`
	Moves []string `json:"moves"`
}

func reach(ctx context.Context, in reachArgs) (reached, error) {
	now := situation{Target: in.Target}
	for find := ""; len(now.History) < maxMoves; {
		page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: "page", Find: find})
		if err != nil {
			return reached{}, err
		}
		now.Page = page
		if now.Page.Controls, err = sdk.Call[[]web.Control](ctx, "flow.safe_links", map[string]any{"controls": page.Controls}); err != nil {
			return reached{}, err
		}
		next, err := sdk.Call[move](ctx, "navigator.next_move", now)
		if sdk.Code(err) == llm.CodeNoModel {
			return reached{}, handBack(in.Target, page)
		}
		var note string
		switch find = ""; {
		case err != nil:
		case next.Kind == arrived:
			return reached{Page: page, Moves: now.History}, nil
		case next.Kind == giveUp:
			return reached{}, sdk.Fail("not_reached", "Navigator did not reach %q: %s", in.Target, next.Text)
		case next.Kind == search:
			find, note = next.Text, fmt.Sprintf("searched %s for %q", page.URL, next.Text)
		default:
			note, err = carryOut(ctx, next, now.Page.Controls)
		}
		if sdk.Failed(err) {
			note = "failed: " + err.Error()
		} else if err != nil {
			return reached{}, err
		}
		sdk.Progress(ctx, "%s", note)
		now.History = append(now.History, note)
	}
	return reached{}, sdk.Fail("not_reached", "Navigator did not reach %q in %d moves: %s", in.Target, maxMoves, strings.Join(now.History, "; "))
}

// carryOut makes a move that leaves the page, and says what it did.
func carryOut(ctx context.Context, next move, links []web.Control) (string, error) {
	if next.Kind == back {
		outcome, err := sdk.Call[web.Outcome](ctx, "browser.back", struct{}{})
		return "went back to " + outcome.Page.URL, err
	}
	// Whoever proposed the move, only a listed link is ever pressed.
	i := slices.IndexFunc(links, func(link web.Control) bool { return link.Ref == next.Ref })
	if next.Kind != follow || i < 0 {
		return "", sdk.Fail("not_a_link", "%s %q is not possible: only the listed links can be followed", next.Kind, next.Ref)
	}
	outcome, err := sdk.Call[web.Outcome](ctx, "browser.click", web.ClickArgs{Ref: next.Ref})
	return fmt.Sprintf("followed %q to %s", links[i].Name, outcome.Page.URL), err
}

func handBack(target string, page web.Page) error {
	message := fmt.Sprintf("No shortcut reached %q, and Navigator has no chat model. Pick one of the page's controls, or set one with --chat-model.", target)
	return sdk.HandBack("unsure", message, map[string]any{"url": page.URL, "title": page.Title, "controls": page.Controls})
}
