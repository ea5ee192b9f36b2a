package tester

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

const codeMiss = "miss"

// takeAim checks that a recorded move fits the page, and names its control if it has one.
func (p *player) takeAim(ctx context.Context, move qa.Move) (target, error) {
	if p.aim = nil; move.Target == nil {
		return target{}, p.checkPage(ctx, move)
	}
	control, found, err := await(ctx, *move.Target)
	if err != nil {
		return target{}, err
	}
	if err := p.checkPage(ctx, move); err != nil {
		return target{}, err
	}
	if p.aim = (&aim{control, *move.Target}); !found {
		if p.aim, err = p.standIn(ctx, move); err != nil {
			return target{}, err
		}
	}
	return target{Ref: p.aim.control.Ref}, nil
}

// await gives a control that is late as long as an assertion gets.
func await(ctx context.Context, wanted qa.Target) (web.Control, bool, error) {
	if control, found, err := locate(ctx, wanted); found || err != nil {
		return control, found, err
	}
	if _, err := sdk.Call[string](ctx, "browser.assert_control", web.AssertControlArgs{Locator: locatorOf(wanted)}); err != nil && !sdk.Failed(err) {
		return web.Control{}, false, err
	}
	return locate(ctx, wanted)
}

func (p *player) checkPage(ctx context.Context, move qa.Move) (err error) {
	if samePage(move, on(p.history.page, move)) == nil {
		return nil
	}
	if p.history.page, err = sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{}); err != nil { // it may have come since
		return err
	}
	return samePage(move, on(p.history.page, move))
}

// samePage fails with a miss unless a move is now made where it was recorded.
func samePage(recorded, now qa.Move) error {
	samePath := slices.EqualFunc(strings.Split(recorded.Page, "/"), strings.Split(now.Page, "/"), func(want, got string) bool { return want == "*" || want == got })
	switch {
	case !samePath:
		return sdk.Fail(codeMiss, "It was recorded on the page %s, and this is %s.", recorded.Page, now.Page)
	case recorded.Status != now.Status:
		return sdk.Fail(codeMiss, "The page's HTTP status is %s, and was %s.", describeStatus(now.Status), describeStatus(recorded.Status))
	case recorded.Heading != now.Heading:
		return sdk.Fail(codeMiss, "It was recorded under the heading %q, and this page has %q.", recorded.Heading, now.Heading)
	}
	return nil
}

func describeStatus(status int) string {
	if status == 0 {
		return "no error"
	}
	return fmt.Sprint(status)
}

// standIn asks which control stands for a target that is gone. One that deletes, pays or sends is left to Tester.
func (p *player) standIn(ctx context.Context, move qa.Move) (*aim, error) {
	miss := sdk.Fail(codeMiss, "No one control is the %s.", move.Target)
	harmless := func(control web.Control) bool {
		consequential, err := qa.Permit(ctx, control, p.Scenario.Instructions(), p.history.page)
		return err == nil && !consequential
	}
	if !p.heal || !harmless(web.Control{Role: move.Target.Role, Name: move.Target.Name, Context: move.Target.Context}) {
		return nil, miss
	}
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	if err != nil {
		return nil, err
	}
	usable := slices.DeleteFunc(slices.Clone(page.Controls), func(c web.Control) bool {
		_, alone := qa.TargetOf(c, nil).Among(page.Controls)
		return !alone || c.Is(web.StatePassword) != move.Target.Password || move.Do != qa.DoHover && !c.Can(move.Do)
	})
	ref, err := sdk.Call[string](ctx, "decision.recorded_control", map[string]any{
		"scenario": p.Scenario.Instructions(), "move": move.String(), "recorded": move.Target, "controls": usable,
	})
	if err != nil {
		return nil, err
	}
	control, offered := web.Page{Controls: usable}.Control(ref)
	if !offered || !harmless(control) {
		return nil, miss
	}
	p.healed = true
	return &aim{control, qa.TargetOf(control, page.Controls)}, p.record(ctx, qa.Step{
		Action: move.String(), Result: miss.Error(), Opinion: fmt.Sprintf("The %s stands for it.", control), Miss: true,
	})
}
