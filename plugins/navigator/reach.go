package navigator

import (
	"context"
	"fmt"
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
			note, err = carryOut(ctx, next, page)
		}
		if sdk.Failed(err) && sdk.Code(err) != "require" { // a user's no is final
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
func carryOut(ctx context.Context, next move, page web.Page) (string, error) {
	if next.Kind == back {
		outcome, err := sdk.Call[web.Outcome](ctx, "browser.back", struct{}{})
		return "went back to " + outcome.Page.URL, err
	}
	control, listed := page.Control(next.Ref)
	if next.Kind != follow || !listed || !control.Can(web.OpClick) {
		return "", sdk.Fail("not_listed", "%s %q is not possible: only the listed controls can be followed", next.Kind, next.Ref)
	}
	// Whoever proposed the move, it passes consent.
	if _, err := sdk.Call[any](ctx, "flow.consent", map[string]any{"operation": web.OpClick, "control": control, "page": page, "hand_back": summary(page)}); err != nil {
		return "", err
	}
	outcome, err := sdk.Call[web.Outcome](ctx, "browser.click", web.ClickArgs{Ref: next.Ref})
	return fmt.Sprintf("followed %q to %s", control.Name, outcome.Page.URL), err
}

func handBack(target string, page web.Page) error {
	message := fmt.Sprintf("No shortcut reached %q, and Navigator has no chat model. The browser is now at %s. Pick one of the page's controls, or set one with --chat-model.", target, page.URL)
	return sdk.HandBack("unsure", message, summary(page))
}

func summary(page web.Page) map[string]any {
	return map[string]any{"url": page.URL, "title": page.Title, "controls": page.Controls}
}
