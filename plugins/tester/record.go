package tester

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// aim is a control, and the target that finds it again.
type aim struct {
	control web.Control
	target  qa.Target
}

var (
	// A path's segment with a digit is taken for an id, which differs from run to run.
	idSegment = regexp.MustCompile(`[^/#]*\d[^/#]*`)
	number    = regexp.MustCompile(`qa1[a-z0-9]{7}|\d+`) // or a marker
)

// on gives a move the page that it is made on.
func on(page web.Page, move qa.Move) qa.Move {
	where := place(page.URL)
	path := strings.TrimSuffix(where[max(0, strings.IndexAny(where, "/#")):], "#")
	move.Page, move.Status, move.Heading = "/"+strings.TrimPrefix(idSegment.ReplaceAllString(path, "*"), "/"), 0, ""
	if page.Status >= http.StatusBadRequest {
		move.Status = page.Status
	}
	if move.Do == qa.DoVerify && qa.OnlyAbsence(move.Checks) {
		move.Heading = number.ReplaceAllString(page.Heading, "#")
	}
	return move
}

// moveOf gives an input as it is recorded, or says why it cannot be.
func (t *trial) moveOf(ctx context.Context, do input) (move qa.Move, unrecordable string, err error) {
	move = on(t.history.page, do.move)
	switch {
	case move.Do == "":
		return move, fmt.Sprintf("the step %s has no target but a point on the screen", do.what), nil
	case do.control.Ref == "":
		return move, "", nil
	case t.aim != nil && t.aim.control.Ref == do.control.Ref:
		move.Target = &t.aim.target
		return move, "", nil
	}
	// A control's context depends on its twins, and only a search of the whole page sees them all.
	twins, err := sdk.Call[web.Matches](ctx, "browser.locate", web.Locator{Role: do.control.Role, Name: do.control.Name})
	if err != nil && !sdk.Failed(err) {
		return move, "", err
	}
	control := do.control
	if i := slices.IndexFunc(twins.Controls, func(c web.Control) bool { return c.Ref == control.Ref }); i >= 0 {
		control = twins.Controls[i]
	}
	move.Target = new(qa.TargetOf(control, twins.Controls))
	if _, found, err := locate(ctx, *move.Target); err != nil || found {
		return move, "", err
	}
	return move, fmt.Sprintf("role, name and context do not single out the %s", move.Target), nil
}

// locate finds the one control that is a target.
func locate(ctx context.Context, target qa.Target) (web.Control, bool, error) {
	matches, err := sdk.Call[web.Matches](ctx, "browser.locate", locatorOf(target))
	if sdk.Failed(err) {
		err = nil
	}
	control, found := target.Among(matches.Controls)
	return control, found && matches.Count == len(matches.Controls), err
}

func locatorOf(target qa.Target) web.Locator {
	return web.Locator{Role: target.Role, Name: target.Name, Within: target.Context}
}

// verification gives the move for the checks that have just backed an outcome. They may have waited for another page.
func (t *trial) verification(ctx context.Context, outcome int, checks []qa.Check) (qa.Move, error) {
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{})
	return on(page, qa.Move{Do: qa.DoVerify, Outcome: outcome + 1, Checks: checks}), err
}

func checksOf(verification qa.Verification) []qa.Check {
	checks := make([]qa.Check, len(verification.Assertions))
	for i, result := range verification.Assertions {
		checks[i] = result.Check
	}
	return checks
}
