package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

// option is one of a native select, or of a custom widget.
type option struct {
	Label, Value       string
	Selected, Disabled bool
	// place is the index in a select, or the number of a custom option.
	place int
}

func (s *Session) choose(ctx context.Context, args web.ChooseArgs) (web.Outcome, error) {
	return s.perform(ctx, args.Consent, func(st *step) error {
		if _, err := st.aim(ctx, args.Ref, aiming{}); err != nil {
			return err
		}
		var options []option
		if err := st.target.call(ctx, &options, "inspectSelect"); err != nil {
			return err
		}
		if options == nil {
			return st.chooseCustom(ctx, args.Option)
		}
		for i := range options {
			options[i].Label, options[i].place = s.vault.Mask(options[i].Label), i
		}
		return st.chooseNative(ctx, options, args.Option)
	})
}

func (st *step) chooseNative(ctx context.Context, options []option, wanted string) error {
	list := st.target
	chosen, err := pickOption(list, options, wanted)
	if err != nil || chosen.Selected {
		return err
	}
	st.verify = func() error {
		var stayed bool
		err := list.call(ctx, &stayed, "isChosen", chosen.place)
		if isReplaced(err) || stayed {
			return nil
		} else if err != nil {
			return err
		}
		return action.Fail("value_not_kept", "the choice of %q in %s did not stay", chosen.Label, list.ref())
	}
	var plan struct {
		Key      string
		Option   int
		Multiple bool
	}
	if err := list.call(ctx, &plan, "planChoice", chosen.place); err != nil {
		return err
	}
	if plan.Key != "" {
		return st.send(ctx, stroke(plan.Key, 0)...)
	}
	modifiers := 0
	if plan.Multiple {
		modifiers = toggleModifier()
	}
	return st.clickOn(ctx, element{list.document, plan.Option}.ref(), leftButton, 1, modifiers)
}

// chooseCustom opens a widget unless its options show, and clicks one.
func (st *step) chooseCustom(ctx context.Context, wanted string) error {
	widget := st.target
	var role string
	if err := widget.call(ctx, &role, "roleOfControl"); err != nil {
		return err
	}
	if role != "combobox" && role != "listbox" {
		return action.Fail("not_a_list", "%s is a %s, which has no options; click it instead", widget.ref(), role)
	}
	options, others, err := st.customOptions(ctx, widget)
	if err == nil && len(options) == 0 {
		earlier := others
		if err = st.clickOn(ctx, widget.ref(), leftButton, 1, 0); err != nil {
			return err
		}
		if _, err = st.settle(ctx); err != nil {
			return err
		}
		// A widget that does not name its list owns the options that the click revealed.
		if options, others, err = st.customOptions(ctx, widget); len(options) == 0 {
			options = slices.DeleteFunc(others, func(o option) bool { return slices.Contains(earlier, o) })
		}
	}
	if err != nil {
		return err
	}
	chosen, err := pickOption(widget, options, wanted)
	if err != nil || chosen.Selected && role == "listbox" {
		return err
	}
	return st.clickOn(ctx, element{widget.document, chosen.place}.ref(), leftButton, 1, 0)
}

// customOptions gives the options on the page that a widget names as its own, and the others.
func (st *step) customOptions(ctx context.Context, widget element) (own, others []option, err error) {
	v, err := st.look(ctx, outlineRequest{Whole: true})
	if err != nil {
		return nil, nil, err
	}
	numbers := []int{}
	for _, it := range v.Items {
		if it.doc == widget.document && it.Control && (it.Role == "option" || strings.HasPrefix(it.Role, "menuitem")) {
			control := it.control()
			others = append(others, option{Label: it.Name, Selected: control.Is(web.StateSelected), Disabled: control.Is(web.StateDisabled), place: it.ID})
			numbers = append(numbers, it.ID)
		}
	}
	var owned []int
	err = widget.call(ctx, &owned, "ownOptions", numbers)
	return preferring(others, func(o option) bool { return slices.Contains(owned, o.place) }), others, err
}

// pickOption takes the one option with a label or value. It never guesses from a part of one.
func pickOption(list element, options []option, wanted string) (option, error) {
	matches := preferring(options,
		func(o option) bool { return o.Label == wanted },
		func(o option) bool { return fold(o.Label) == fold(wanted) },
		func(o option) bool { return o.Value == wanted && wanted != "" })
	switch {
	case len(matches) == 0:
		var labels []string
		for _, o := range options[:min(len(options), 30)] {
			labels = append(labels, shorten(o.Label, 60))
		}
		return option{}, action.Fail("no_such_option", "%s has no option %q; it has %d: %s", list.ref(), wanted, len(options), strings.Trim(fmt.Sprintf("%q", labels), "[]"))
	case slices.ContainsFunc(matches, func(o option) bool { return o.Value != matches[0].Value }):
		return option{}, action.Fail("ambiguous", "%s has %d options %q; give the value of the one you mean", list.ref(), len(matches), wanted)
	case matches[0].Disabled:
		return option{}, action.Fail("disabled", "the option %q of %s is disabled", wanted, list.ref())
	}
	return matches[0], nil
}
