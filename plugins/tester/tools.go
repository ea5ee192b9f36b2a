package tester

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// offer says which of the optional tools the model gets.
type offer struct {
	Vision bool `json:"vision"`
	Judge  bool `json:"judge"`
}

func (t *trial) tools(offered offer) sdk.Tools[qa.Step] {
	tools := sdk.Tools[qa.Step]{
		sdk.NewTool("click", "Click a control. `within` is text of its row, card or dialog; `intent` says which one you mean; `confirm` accepts a native dialog.", t.click),
		sdk.NewTool("type", "Replace a field's text; `submit` then presses Enter.", t.typeText),
		sdk.NewTool("choose", "Pick an option of a list.", t.choose),
		sdk.NewTool("hover", "Point at a control.", t.hover),
		sdk.NewTool("upload", "Give files from the upload folder to a file field.", t.upload),
		sdk.NewTool("press", "Press a key, such as Escape or Enter.", t.press),
		sdk.NewTool("scroll", "Scroll down, up, to the top or to the bottom. Other tools scroll by themselves.", t.scroll),
		sdk.NewTool("open", "Open a URL or path. With `sign_in`, you are signed in if the page needs it.", t.open),
		sdk.NewTool("reload", "Load the page anew.", t.reload),
		sdk.NewTool("back", "Go back.", t.back),
		sdk.NewTool("switch_tab", "Go to another tab.", t.switchTab),
		sdk.NewTool("find", "Show the part of a long page that has these words.", t.find),
		sdk.NewTool("verify", "Have assertions written and run for an expected `outcome`, or for a `claim` of your own.", t.verify),
		sdk.NewTool("finish", "Ask for the verdict.", t.finish),
		sdk.NewTool("stop", "Give up.", t.stop),
	}
	if offered.Vision {
		tools = append(tools,
			sdk.NewTool("see", "Ask about a screenshot. The answer is an opinion, never evidence.", t.see),
			sdk.NewTool("visual_click", "Click by sight an element that has no ref or locator.", t.visualClick))
	}
	if offered.Judge {
		tools = append(tools, qa.Judge("tester", func() (qa.Scenario, []string) { return t.Scenario, t.recentSteps() }))
	}
	return tools
}

type clickArgs struct {
	target
	Confirm bool `json:"confirm,omitempty"`
}

func (t *trial) click(ctx context.Context, in clickArgs) (qa.Step, error) {
	control, err := t.resolve(ctx, in.target)
	if err != nil {
		return qa.Step{}, err
	}
	do := input{what: "click " + control.String(), action: "click", setsOff: []web.Control{control}, confirm: in.Confirm}
	do.control, do.move = control, qa.Move{Do: qa.DoClick, Confirm: in.Confirm}
	do.args = web.ClickArgs{Ref: control.Ref, Consent: web.Consent{AcceptDialog: in.Confirm}}
	if control.Href != nil {
		do.effect = navigates
	}
	return t.act(ctx, do)
}

type typeArgs struct {
	target
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty"`
}

func (t *trial) typeText(ctx context.Context, in typeArgs) (qa.Step, error) {
	control, err := t.resolve(ctx, in.target)
	if err != nil {
		return qa.Step{}, err
	}
	step, err := t.act(ctx, input{
		what: fmt.Sprintf("type %q into %s", in.Text, control.String()), action: "type", args: web.TypeArgs{Ref: control.Ref, Text: in.Text}, typed: in.Text,
		control: control, move: qa.Move{Do: qa.DoType, Text: in.Text},
	})
	if err != nil || !in.Submit {
		return step, err
	}
	// Enter is a step of its own, since it may press a button that needs leave.
	if err := t.record(ctx, step); err != nil {
		return step, err
	}
	return t.press(ctx, pressArgs{Key: "Enter"})
}

type chooseArgs struct {
	target
	Option string `json:"option"`
}

func (t *trial) choose(ctx context.Context, in chooseArgs) (qa.Step, error) {
	control, err := t.resolve(ctx, in.target)
	if err != nil {
		return qa.Step{}, err
	}
	return t.act(ctx, input{
		what: fmt.Sprintf("choose %q in %s", in.Option, control.String()), action: "choose", args: web.ChooseArgs{Ref: control.Ref, Option: in.Option},
		setsOff: named(append(optionsLike(control, in.Option), in.Option)...), typed: in.Option,
		control: control, move: qa.Move{Do: qa.DoChoose, Text: in.Option},
	})
}

func (t *trial) hover(ctx context.Context, in target) (qa.Step, error) {
	control, err := t.resolve(ctx, in)
	if err != nil {
		return qa.Step{}, err
	}
	return t.act(ctx, input{
		what: "hover over " + control.String(), action: "hover", args: web.RefArgs{Ref: control.Ref}, control: control, move: qa.Move{Do: qa.DoHover},
	})
}

func (t *trial) upload(ctx context.Context, in web.UploadArgs) (qa.Step, error) {
	control, err := t.resolve(ctx, target{Ref: in.Ref})
	if err != nil {
		return qa.Step{}, err
	}
	return t.act(ctx, input{
		what: fmt.Sprintf("upload %q to %s", in.Files, control.String()), action: "upload", args: in, setsOff: []web.Control{control},
		control: control, move: qa.Move{Do: qa.DoUpload, Files: in.Files},
	})
}

type pressArgs struct {
	Key string `json:"key"`
}

func (t *trial) press(ctx context.Context, in pressArgs) (qa.Step, error) {
	pressed, err := pressedBy(ctx, in.Key)
	if err != nil {
		return qa.Step{}, err
	}
	return t.act(ctx, input{what: "press " + in.Key, action: "press", args: web.PressArgs{Key: in.Key}, setsOff: pressed, move: qa.Move{Do: qa.DoPress, Text: in.Key}})
}

type scrollArgs struct {
	Direction string `json:"direction"`
}

func (t *trial) scroll(ctx context.Context, in scrollArgs) (qa.Step, error) {
	return t.act(ctx, input{
		what: "scroll " + in.Direction, action: "scroll", args: web.ScrollArgs{Direction: in.Direction}, effect: looks,
		move: qa.Move{Do: qa.DoScroll, Text: in.Direction},
	})
}

func (t *trial) back(ctx context.Context, _ struct{}) (qa.Step, error) {
	return t.act(ctx, input{what: "back", action: "back", args: web.HistoryArgs{}, effect: looks, move: qa.Move{Do: qa.DoBack}}) // it may restore an old page
}

func (t *trial) switchTab(ctx context.Context, in web.TabArgs) (qa.Step, error) {
	return t.perform(ctx, input{what: "switch to tab " + in.ID, effect: looks, move: qa.Move{Do: qa.DoSwitchTab, Text: in.ID}}, func() (web.Outcome, error) {
		page, err := sdk.Call[web.Page](ctx, "browser.switch_tab", in)
		return web.Outcome{Page: page, Changed: true}, err
	})
}

func (t *trial) reload(ctx context.Context, _ struct{}) (qa.Step, error) {
	return t.act(ctx, input{what: "reload", action: "reload", args: web.HistoryArgs{}, effect: navigates, move: qa.Move{Do: qa.DoReload}})
}

func (t *trial) open(ctx context.Context, in qa.VisitArgs) (qa.Step, error) {
	step := qa.Step{Action: "open " + in.URL}
	if _, err := t.permit(ctx, web.Control{Href: &in.URL}); err != nil {
		return step, err
	}
	return t.perform(ctx, input{what: step.Action, effect: navigates, move: qa.Move{Do: qa.DoOpen, Text: in.URL, SignIn: in.SignIn}}, func() (web.Outcome, error) {
		page, err := sdk.Call[web.Page](ctx, "qa.visit", in)
		return web.Outcome{Page: page, Changed: true, Changes: web.Changes{Navigated: true}}, err
	})
}

func (t *trial) find(_ context.Context, in struct {
	Words string `json:"words"`
}) (qa.Step, error) {
	t.focus = in.Words
	return qa.Step{Action: fmt.Sprintf("find %q", in.Words), Result: "the page below now starts from those words, where it has them"}, nil
}

func (t *trial) see(ctx context.Context, in seeArgs) (qa.Step, error) {
	answer, err := sdk.Call[string](ctx, "tester.see", in)
	return qa.Step{Action: fmt.Sprintf("see %q", in.Question), Opinion: answer}, err
}

func (t *trial) visualClick(ctx context.Context, in sought) (qa.Step, error) {
	step := qa.Step{Action: fmt.Sprintf("click by sight %q", in.Element)}
	at, err := sdk.Call[point](ctx, "tester.find_point", in)
	if err != nil {
		return step, err
	}
	if !at.Found {
		return step, sdk.Fail("not_found", "The vision model did not find it. Nothing was clicked.")
	}
	there, err := sdk.Call[web.Matches](ctx, "browser.control_at", web.PointArgs{X: at.X, Y: at.Y})
	if err != nil {
		return step, err
	}
	return t.act(ctx, input{
		what: step.Action, action: "click_at", args: web.ClickAtArgs{X: at.X, Y: at.Y}, setsOff: append(there.Controls, named(in.Element)...),
	})
}

func (t *trial) stop(_ context.Context, in struct {
	Reason string `json:"reason"`
}) (qa.Step, error) {
	t.ending = fmt.Sprintf("Tester gave up: %.300q.", in.Reason)
	return qa.Step{Action: "stop", Opinion: in.Reason}, nil
}
