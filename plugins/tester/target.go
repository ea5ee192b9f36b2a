package tester

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// target names a control by ref or by locator. Its fields are described once, at the click tool.
type target struct {
	Ref          string `json:"ref,omitempty"`
	Role         string `json:"role,omitempty"`
	Name         string `json:"name,omitempty"`
	Within       string `json:"within,omitempty"`
	CSS          string `json:"css,omitempty"`
	ElementIndex int    `json:"elementIndex,omitempty"`
	Intent       string `json:"intent,omitempty"`
}

// resolve finds the one control that a target names. It never substitutes another.
func (t *trial) resolve(ctx context.Context, in target) (web.Control, error) {
	locator := web.Locator{Role: in.Role, Name: in.Name, Within: in.Within, CSS: in.CSS}
	if in.Ref != "" {
		return t.byRef(ctx, in.Ref)
	}
	if locator == (web.Locator{}) {
		return web.Control{}, sdk.Fail(sdk.CodeBadToolCall, "Give a ref, or a role and a name.")
	}
	found, err := sdk.Call[web.Matches](ctx, "browser.locate", locator)
	switch index := in.ElementIndex; {
	case err != nil:
		return web.Control{}, err
	case found.Count == 0:
		return web.Control{}, sdk.Fail("not_found", "Nothing matches. The page below lists what there is.")
	case found.Count == 1 && index == 0:
		return found.Controls[0], nil
	case index >= 1 && index <= len(found.Controls):
		return found.Controls[index-1], nil
	case index != 0:
		return web.Control{}, sdk.Fail("not_found", "elementIndex must be from 1 to %d.", len(found.Controls))
	}
	which, err := sdk.Call[struct{ Advice string }](ctx, "decision.which_element", map[string]any{
		"intent": cmp.Or(in.Intent, t.Scenario.Title), "matches": found.Controls,
	})
	if err != nil {
		return web.Control{}, err
	}
	return web.Control{}, sdk.Fail("several_matches", "%d elements match, and none was used. %s", found.Count, which.Advice)
}

// byRef looks on screen first, and then further. Tester must know what it is about to use.
func (t *trial) byRef(ctx context.Context, ref string) (web.Control, error) {
	if t.aim != nil && t.aim.control.Ref == ref {
		return t.aim.control, nil
	}
	page := t.history.page
	for _, further := range []web.ReadArgs{{Scope: web.ScopePage}, {Scope: web.ScopePage, Find: t.focus}, {}} {
		if control, ok := page.Control(ref); ok {
			return control, nil
		}
		var err error
		if page, err = sdk.Call[web.Page](ctx, "browser.read", further); err != nil {
			return web.Control{}, err
		}
	}
	return web.Control{}, sdk.Fail("stale", "No usable control has the ref %q now. Take one from the page below, or give a role and a name.", ref)
}

// named gives controls of which only the name is known.
func named(names ...string) (controls []web.Control) {
	for _, name := range names {
		controls = append(controls, web.Control{Name: name})
	}
	return controls
}

// optionsLike lists the options that a label could pick.
func optionsLike(control web.Control, label string) []string {
	if slices.Contains(control.Options, label) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(control.Options), func(option string) bool {
		return !strings.Contains(strings.ToLower(option), strings.ToLower(label))
	})
}

// pressedBy gives what a key could set off.
func pressedBy(ctx context.Context, key string) ([]web.Control, error) {
	for _, activates := range []string{"enter", "return", "space", " "} {
		if strings.HasSuffix(strings.ToLower(key), activates) {
			return sdk.Call[[]web.Control](ctx, "flow.pressed_by_enter", struct{}{})
		}
	}
	return nil, nil
}
