package prima

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// The operations.
const (
	click    = web.OpClick
	typeText = web.OpType
	choose   = web.OpChoose
	enter    = "enter"
	scroll   = "scroll"
	done     = "done"
	blocked  = "blocked"
)

// move is what a model proposes.
type move struct {
	Operation string `json:"operation" jsonschema:"click, type, choose, enter, scroll, done or blocked"`
	Ref       string `json:"ref,omitempty"`
	Text      string `json:"text,omitempty" jsonschema:"the text to type, the option to choose, or why it is blocked"`
	NoneRisky bool   `json:"none_risky,omitempty"`
	ByChat    bool   `json:"by_chat,omitempty"`

	named   bool // the user's instruction names the control exactly
	given   bool // the text is the user's
	retried bool
}

// step is a move on a control of a page.
type step struct {
	Operation string      `json:"operation"`
	Control   web.Control `json:"control"`
	Text      string      `json:"text"`
	URL       string      `json:"url"`
	Dialog    string      `json:"dialog"` // the native confirm that it raised when it was tried
}

func (s step) String() string {
	target := s.Control.String()
	switch s.Operation {
	case typeText:
		return fmt.Sprintf("typed %.60q into %s", s.Text, target)
	case choose:
		return fmt.Sprintf("chose %q in %s", s.Text, target)
	case enter:
		return "pressed Enter in " + target
	}
	return "clicked " + target
}

func (j *journey) wholePage(ctx context.Context) (web.Page, error) {
	return sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
}

// control finds a ref on screen or, since a caller may name any, elsewhere on the page.
func (j *journey) control(ctx context.Context, ref string) (web.Control, error) {
	if control, ok := j.page.Control(ref); ok {
		return control, nil
	}
	page, err := j.wholePage(ctx)
	control, ok := page.Control(ref)
	if err == nil && !ok {
		err = sdk.Fail("not_listed", "no control on this page has the ref %q", ref)
	}
	return control, err
}

// carryOut is the one way from a proposal to an input, and it leads through consent.
func (j *journey) carryOut(ctx context.Context, m move) error {
	if m.Operation == scroll {
		return j.scroll(ctx)
	}
	control, err := j.control(ctx, m.Ref)
	if err != nil {
		return err
	}
	s := step{Operation: m.Operation, Control: control, Text: m.Text, URL: j.page.URL}
	switch {
	case m.Operation == enter && !control.Is(web.StateFocused):
		return sdk.Fail("not_focused", "Enter is pressed only in the field that has the focus")
	case m.Operation != enter && (!slices.Contains([]string{click, typeText, choose}, m.Operation) || !control.Can(m.Operation)):
		return sdk.Fail("not_possible", "%s does not take the operation %q", control, m.Operation)
	case j.instructed && m.Operation == click && !m.named && !j.couldMean(control):
		return sdk.Fail(codeOtherControl, "No control is named as in %q, and %s is something else. Nothing was clicked. The page has: %s", j.goal(), control, j.listing())
	case m.Operation == typeText:
		if s.Text, err = j.textFor(ctx, control, m); err != nil {
			return err
		}
	}

	// The risk question lists buttons and lists, so its answer says nothing of Enter.
	return j.performWithConsent(ctx, s, grounds{cleared: m.named || m.NoneRisky && !m.ByChat && s.Operation != enter})
}

// grounds are what flow.consent is told of a move besides the move itself.
type grounds struct {
	cleared, agreed bool
}

func (j *journey) performWithConsent(ctx context.Context, s step, known grounds) error {
	j.Pending = &s
	if err := j.remember(ctx); err != nil {
		return err
	}
	consent, err := sdk.Call[struct {
		ByUser bool `json:"by_user"`
	}](ctx, "flow.consent", map[string]any{
		"operation": s.Operation, "control": s.Control, "option": s.Text, "dialog": s.Dialog, "page": j.page,
		"cleared": known.cleared, "agreed": known.agreed, "hand_back": j.handBackResult(Resumption{Confirm: s.Control.Ref}),
	})
	if j.Pending = nil; err == nil {
		j.Sent = &s
	}
	if forgotten := j.remember(ctx); err != nil || forgotten != nil {
		return cmp.Or(err, forgotten)
	}
	return j.perform(ctx, s, consent.ByUser)
}

// perform sends the input. Only a user's consent extends to the native confirm that it may raise.
func (j *journey) perform(ctx context.Context, s step, byUser bool) error {
	ref, consent := s.Control.Ref, web.Consent{AcceptDialog: byUser}
	name, args := s.Operation, any(web.ClickArgs{Ref: ref, Consent: consent})
	switch s.Operation {
	case typeText:
		args = web.TypeArgs{Ref: ref, Text: s.Text}
	case choose:
		args = web.ChooseArgs{Ref: ref, Option: s.Text, Consent: consent}
	case enter:
		name, args = "press", web.PressArgs{Key: "Enter", Ref: ref, Consent: consent}
	}
	outcome, err := sdk.Call[web.Outcome](ctx, "browser."+name, args)
	if sdk.MayHaveActed(err) || err != nil && !sdk.Failed(err) {
		return err
	}
	if j.Sent = nil; err != nil {
		return cmp.Or(j.remember(ctx), err)
	}
	j.page = outcome.Page
	j.note(ctx, "%s%s", s, effects(outcome))
	dismissed := slices.IndexFunc(outcome.Dialogs, func(d web.Dialog) bool { return d.Type == "confirm" && !d.Accepted })
	if j.instructed && dismissed >= 0 && !byUser && s.Operation != typeText { // so the instruction is not carried out yet
		s.Dialog = cmp.Or(outcome.Dialogs[dismissed].Text, "?")
		return j.performWithConsent(ctx, s, grounds{})
	}
	j.Made = append(j.Made, s.Operation)
	return j.remember(ctx)
}

func effects(outcome web.Outcome) string {
	var text string
	if outcome.Changes.Navigated {
		text = fmt.Sprintf("; now at %.80q", cmp.Or(outcome.Page.Title, outcome.Page.URL))
	}
	for _, message := range outcome.Messages[:min(2, len(outcome.Messages))] {
		text += fmt.Sprintf("; the page said %.100q", message)
	}
	for _, dialog := range outcome.Dialogs {
		text += fmt.Sprintf("; %s %.100q, accepted: %t", dialog.Type, dialog.Text, dialog.Accepted)
	}
	if !outcome.Changed {
		text += "; nothing changed"
	}
	return text
}

// scroll goes down, and from the bottom back to the top.
func (j *journey) scroll(ctx context.Context) error {
	for _, direction := range []string{"down", "top"} {
		outcome, err := sdk.Call[web.Outcome](ctx, "browser.scroll", web.ScrollArgs{Direction: direction})
		if err != nil {
			return err
		}
		if j.page = outcome.Page; outcome.Changed {
			j.note(ctx, "scrolled %s", direction)
			return nil
		}
	}
	return sdk.Fail("not_possible", "the page does not scroll")
}

func (j *journey) listing() string {
	var names []string
	for _, control := range j.page.Controls[:min(30, len(j.page.Controls))] {
		names = append(names, control.String())
	}
	return strings.Join(names, ", ")
}
