package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

const maxMatches = 50

func (s *Session) locate(ctx context.Context, locator web.Locator) (web.Matches, error) {
	if err := checkLocator(locator); err != nil {
		return web.Matches{}, err
	}
	v, err := s.look(ctx, outlineRequest{Whole: true, CSS: locator.CSS})
	if err != nil {
		return web.Matches{}, err
	}
	if v.isBlank() {
		return web.Matches{}, action.Fail("no_page", noPage)
	}
	if err := v.checkRole(locator); err != nil {
		return web.Matches{}, err
	}
	found := v.locate(locator)
	matches := web.Matches{Count: len(found)}
	for _, i := range found[:min(len(found), maxMatches)] {
		control := v.Items[i].control()
		control.Name = shorten(v.label(i), 120)
		matches.Controls = append(matches.Controls, control)
	}
	return matches, nil
}

func checkLocator(locator web.Locator) error {
	if locator == (web.Locator{}) {
		return action.Invalid("a locator needs at least one of role, name, text, css and within")
	}
	return nil
}

// checkRole refuses a role that could match on no page, since its absence would always hold.
func (v *view) checkRole(locator web.Locator) error {
	role := strings.ToLower(locator.Role)
	if role == "" || locator.CSS != "" || slices.Contains(v.Roles, role) || slices.ContainsFunc(v.Items, func(it item) bool { return it.Role == role }) {
		return nil
	}
	return action.Invalid("%q is not a role that can be located; use css, or one of %s", locator.Role, strings.Join(v.Roles, ", "))
}

func describeLocator(locator web.Locator) string {
	description := cmp.Or(locator.Role, "control")
	for _, part := range [][2]string{{"", locator.Name}, {"with text ", locator.Text}, {"matching ", locator.CSS}, {"within ", locator.Within}} {
		if part[1] != "" {
			description += fmt.Sprintf(" %s%q", part[0], part[1])
		}
	}
	return description
}

// inner gives the text inside an item.
func (v *view) inner(i int) string { return textOf(v.Items[i:v.end(i)]) }

// label gives an item's name, or else its text.
func (v *view) label(i int) string {
	if name := v.Items[i].Name; name != "" {
		return name
	}
	return strings.ReplaceAll(v.inner(i), "\n", " ")
}

func (v *view) indexes(keep func(*item) bool) []int {
	var kept []int
	for i := range v.Items {
		if keep(&v.Items[i]) {
			kept = append(kept, i)
		}
	}
	return kept
}

// locate gives the indexes of the items that match, in a view of the whole page
// in which the locator's CSS has been marked.
func (v *view) locate(locator web.Locator) []int {
	role := strings.ToLower(locator.Role)
	found := v.indexes(func(it *item) bool {
		return (it.Control || role != "" || locator.CSS != "") && (role == "" || it.Role == role) && (locator.CSS == "" || it.Selected)
	})
	if locator.Within != "" {
		inside := make([]bool, len(v.Items))
		for _, container := range v.containers(locator.Within) {
			for i, end := container, v.end(container); i < end; i++ {
				inside[i] = true
			}
		}
		// A control's own context always finds it again.
		found = preferring(found,
			func(i int) bool { return v.Items[i].Context == locator.Within },
			func(i int) bool { return inside[i] })
	}
	if locator.Name != "" {
		found = bestMatches(found, locator.Name, v.label)
	}
	if locator.Text != "" {
		found = bestMatches(found, locator.Text, func(i int) string { return cmp.Or(v.inner(i), v.Items[i].Value, v.Items[i].Name) })
	}
	return found
}

// containers gives the innermost rows, cards, dialogs and sections that a phrase
// names. Those with exactly that name or text come before those that merely have it.
func (v *view) containers(phrase string) []int {
	phrase = fold(strings.TrimSuffix(phrase, "…"))
	all := v.indexes(func(it *item) bool {
		return it.Text == "" && !slices.Contains([]string{"heading", "img", "cell", "columnheader"}, it.Role) &&
			(it.Role != "generic" && !it.Control || it.Control && slices.Contains([]string{"generic", "row", "listitem", "article", "scrollarea"}, it.Role))
	})
	found := preferring(all,
		func(i int) bool { return fold(v.Items[i].Name) == phrase },
		func(i int) bool {
			return slices.ContainsFunc(v.Items[i:v.end(i)], func(it item) bool { return it.Text != "" && fold(it.Text) == phrase })
		},
		func(i int) bool { return hasPhrase(fold(v.Items[i].Name+" "+v.inner(i)), phrase) })
	var innermost []int
	for n, i := range found {
		if n+1 == len(found) || found[n+1] >= v.end(i) {
			innermost = append(innermost, i)
		}
	}
	return innermost
}
