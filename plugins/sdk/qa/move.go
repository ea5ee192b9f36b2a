package qa

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// What a move does.
const (
	DoClick     = "click"
	DoType      = "type"
	DoChoose    = "choose"
	DoHover     = "hover"
	DoUpload    = "upload"
	DoPress     = "press"
	DoScroll    = "scroll"
	DoOpen      = "open"
	DoReload    = "reload"
	DoBack      = "back"
	DoSwitchTab = "switch_tab"
	DoVerify    = "verify"
)

// Move is an input or a verification, in the form in which it is recorded and replayed.
type Move struct {
	Do string `json:"do" yaml:"do"`
	// Page is the path on which the move was made. A * stands for any one segment.
	Page string `json:"page,omitempty" yaml:"page,omitempty"`
	// Status is that page's HTTP status, if it was an error.
	Status int `json:"status,omitempty" yaml:"status,omitempty"`
	// Heading is that page's heading, for checks that a blank or broken page would pass too. A # stands for any number.
	Heading string  `json:"heading,omitempty" yaml:"heading,omitempty"`
	Target  *Target `json:"target,omitempty" yaml:"target,omitempty,flow"`
	// Text is what is typed, or else the option, key, direction, URL or tab.
	Text    string   `json:"text,omitempty" yaml:"text,omitempty"`
	Files   []string `json:"files,omitempty" yaml:"files,omitempty,flow"`
	Confirm bool     `json:"confirm,omitempty" yaml:"confirm,omitempty"` // it accepts a native dialog
	SignIn  bool     `json:"sign_in,omitempty" yaml:"sign_in,omitempty"` // as in VisitArgs
	NewTab  bool     `json:"new_tab,omitempty" yaml:"new_tab,omitempty"` // it opened one
	Outcome int      `json:"outcome,omitempty" yaml:"outcome,omitempty"` // from 1; 0 for a claim of Tester's own
	Checks  []Check  `json:"checks,omitempty" yaml:"checks,omitempty,flow"`
}

// String is the move in one line, for people and models.
func (m Move) String() string {
	parts := []string{m.Do}
	if m.Text != "" {
		parts = append(parts, fmt.Sprintf("%q", m.Text))
	}
	if len(m.Files) > 0 {
		parts = append(parts, fmt.Sprintf("%q", m.Files))
	}
	if m.Target != nil {
		parts = append(parts, m.Target.String())
	}
	if m.Outcome > 0 {
		parts = append(parts, fmt.Sprint("outcome ", m.Outcome))
	}
	return strings.Join(parts, " ")
}

// Target is a control by what a person sees of it. It has no selector and no position.
type Target struct {
	Role     string `json:"role" yaml:"role"`
	Name     string `json:"name" yaml:"name"`
	Context  string `json:"context,omitempty" yaml:"context,omitempty"`
	Password bool   `json:"password,omitempty" yaml:"password,omitempty"`
	// Twins says that other controls had this role and name. It is for exports, and is not compared.
	Twins bool `json:"twins,omitempty" yaml:"twins,omitempty"`
}

// TargetOf describes a control, which is one of those listed.
func TargetOf(control web.Control, listed []web.Control) Target {
	return Target{
		Role: control.Role, Name: control.Name, Context: control.Context, Password: control.Is(web.StatePassword),
		Twins: slices.ContainsFunc(listed, func(other web.Control) bool {
			return other.Ref != control.Ref && other.Role == control.Role && other.Name == control.Name
		}),
	}
}

// Among finds the control that has exactly the target's role, name and context.
// Several count as one only if they are links to one address.
func (t Target) Among(listed []web.Control) (web.Control, bool) {
	t.Twins = false
	same := slices.DeleteFunc(slices.Clone(listed), func(c web.Control) bool { return TargetOf(c, nil) != t })
	if len(same) == 0 {
		return web.Control{}, false
	}
	first := same[0]
	return first, !slices.ContainsFunc(same[1:], func(c web.Control) bool { return c.Href == nil || first.Href == nil || *c.Href != *first.Href })
}

// String names the target for people.
func (t Target) String() string {
	return web.Control{Role: t.Role, Name: t.Name, Context: t.Context}.String()
}

// OnlyAbsence reports whether checks would all hold on an empty page.
func OnlyAbsence(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool { return !c.IsAbsence() })
}

// Permit fails for a control that deletes, pays or sends unless the instructions call for it, and reports whether it is one.
// The action must declare Calls("flow.permit").
func Permit(ctx context.Context, control web.Control, instructions string, page web.Page) (bool, error) {
	return sdk.Call[bool](ctx, "flow.permit", map[string]any{
		"control":  map[string]any{"role": control.Role, "name": control.Name, "href": control.Href, "context": control.Context},
		"scenario": instructions, "page_text": page.Text,
	})
}
