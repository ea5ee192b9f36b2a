package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

// claim is an assertion. The same judge serves live pages and checkpoints.
type claim struct {
	expected string
	needs    outlineRequest
	locator  web.Locator
	judge    func(*view) (holds bool, actual string)
}

// assert tries a claim until it holds or its time is up. Other calls may take turns in between.
func (s *Session) assert(ctx context.Context, timing web.Timing, c claim) (string, error) {
	wait := s.config.AssertCap
	if timing.WaitMS != nil {
		wait = time.Duration(min(*timing.WaitMS, 600000)) * time.Millisecond
	}
	deadline := time.Now().Add(wait)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		var holds bool
		actual, err := inTurn(ctx, s, func(ctx context.Context) (actual string, err error) {
			var v *view
			if timing.At != "" {
				v, err = s.recall(ctx, timing.At, c.needs.CSS)
			} else {
				v, err = s.look(ctx, c.needs)
			}
			if err == nil {
				err = v.checkRole(c.locator)
			}
			if err == nil {
				holds, actual = c.judge(v)
			}
			if holds && timing.At == "" && v.isBlank() { // where everything is absent
				err = action.Break("no_page", noPage)
			} else if err == nil && v.isBlank() {
				actual = noPage
			}
			return actual, err
		})
		switch {
		case err != nil:
			return "", err
		case holds:
			return c.expected, nil
		case timing.At != "" || !time.Now().Before(deadline):
			return "", action.Fail("assertion", "expected: %s; actual: %s", c.expected, actual)
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// gaps says why the absence of something from a view proves nothing, or gives "".
func (v *view) gaps() string {
	if v.Truncated || slices.ContainsFunc(v.Items, func(it item) bool { return it.unread }) {
		return "the page was not read in full: " + strings.Join(v.notes, "; ")
	}
	return ""
}

// void is like gaps, and also covers the pages from which anything is absent.
func (v *view) void() string {
	switch {
	case strings.HasPrefix(v.URL, "chrome-error:"):
		return "the page did not load"
	case v.Status >= http.StatusInternalServerError:
		return fmt.Sprintf("the page is an error, HTTP %d", v.Status)
	}
	return v.gaps()
}

func (s *Session) assertText(ctx context.Context, args web.AssertTextArgs) (string, error) {
	wanted := fold(args.Text)
	if wanted == "" {
		return "", action.Invalid("assert_text needs a text")
	}
	expected := fmt.Sprintf("text %q is shown", args.Text)
	if args.Absent {
		expected = fmt.Sprintf("text %q is not shown", args.Text)
	}
	if place := strings.TrimSpace(args.CSS + " " + args.Within); place != "" {
		expected += fmt.Sprintf(" within %q", place)
	}
	return s.assert(ctx, args.Timing, claim{expected, outlineRequest{Whole: true, CSS: args.CSS}, web.Locator{}, func(v *view) (bool, string) {
		texts := v.textsIn(args.CSS, args.Within)
		if texts == nil {
			return false, "there is no such container"
		}
		at := slices.IndexFunc(texts, func(text string) bool { return hasPhrase(fold(s.vault.Mask(text)), wanted) })
		if at < 0 && args.Absent {
			return v.void() == "", v.void()
		}
		shown := strings.ReplaceAll(s.vault.Mask(texts[max(at, 0)]), "\n", " ")
		return at >= 0 && !args.Absent, fmt.Sprintf("it shows %q", excerpt(shown, strings.Fields(wanted)[0], eventLimit))
	}})
}

// textsIn gives the text of each container, or of the page if none is named.
func (v *view) textsIn(css, within string) []string {
	var containers []int
	switch {
	case css != "":
		containers = v.locate(web.Locator{CSS: css, Within: within})
	case within != "":
		containers = v.containers(within)
	default:
		return []string{textOf(v.Items)}
	}
	var texts []string
	for _, i := range containers {
		texts = append(texts, v.inner(i))
	}
	return texts
}

var knownStates = []string{
	web.StateChecked, web.StateUnchecked, web.StateMixed, web.StateSelected, web.StatePressed, web.StateExpanded, web.StateCollapsed,
	web.StateCurrent, web.StateDisabled, web.StateReadOnly, web.StateRequired, web.StateInvalid, web.StateBusy, web.StateFocused,
	web.StatePassword, web.StateUnlabelled, web.StateCovered,
}

func (s *Session) assertControl(ctx context.Context, args web.AssertControlArgs) (string, error) {
	if (args.Ref == "") == (args.Locator == web.Locator{}) {
		return "", action.Invalid("assert_control needs either a ref or a locator (role, name, text, css, within)")
	}
	state, negated := strings.CutPrefix(fold(args.State), "not ")
	if state == "enabled" {
		state, negated = web.StateDisabled, !negated
	}
	if state != "" && !slices.Contains(knownStates, state) {
		return "", action.Invalid("%q is not a state; use enabled, %s", args.State, strings.Join(knownStates, ", "))
	}
	expected := cmp.Or(args.Ref, describeLocator(args.Locator)) + " is " + cmp.Or(args.State, "present")
	if args.Value != nil {
		expected += fmt.Sprintf(" with value %q", *args.Value)
	}
	return s.assert(ctx, args.Timing, claim{expected, outlineRequest{Whole: true, CSS: args.CSS}, args.Locator, func(v *view) (bool, string) {
		var found []int
		if args.Ref == "" {
			found = v.locate(args.Locator)
		} else {
			found = v.indexes(func(it *item) bool {
				return it.ID != 0 && it.element().ref() == args.Ref || it.Former != 0 && element{it.doc, it.Former}.ref() == args.Ref
			})
		}
		if len(found) != 1 {
			return false, v.describeMatches(found)
		}
		it := &v.Items[found[0]]
		holds := (state == "" || it.control().Is(state) != negated) && (args.Value == nil || it.Value == *args.Value)
		return holds, fmt.Sprintf("it has states %v and value %q", it.control().States, shorten(it.Value, eventLimit))
	}})
}

func (v *view) describeMatches(found []int) string {
	description := fmt.Sprintf("%d match", len(found))
	for _, i := range found[:min(len(found), 5)] {
		description += fmt.Sprintf(", %s %q", v.Items[i].Role, shorten(v.label(i), 60))
		if context := v.Items[i].Context; context != "" {
			description += fmt.Sprintf(" in %q", shorten(context, 60))
		}
	}
	return description
}

func (s *Session) assertCount(ctx context.Context, args web.AssertCountArgs) (string, error) {
	if err := checkLocator(args.Locator); err != nil {
		return "", err
	}
	expected := fmt.Sprintf("the count of %s is %d", describeLocator(args.Locator), args.Count)
	return s.assert(ctx, args.Timing, claim{expected, outlineRequest{Whole: true, CSS: args.CSS}, args.Locator, func(v *view) (bool, string) {
		found := v.locate(args.Locator)
		doubt := v.gaps()
		if len(found) == 0 {
			doubt = v.void()
		}
		return len(found) == args.Count && doubt == "", cmp.Or(doubt, v.describeMatches(found))
	}})
}

// assertMatch checks a property of the page, which equals may give in any of its spellings.
func (s *Session) assertMatch(ctx context.Context, property string, args web.AssertMatchArgs, spellings func(*view) []string) (string, error) {
	if (args.Equals == "") == (args.Contains == "") {
		return "", action.Invalid("an assertion on the %s needs either equals or contains", property)
	}
	expected := fmt.Sprintf("the %s is %q", property, args.Equals)
	if args.Contains != "" {
		expected = fmt.Sprintf("the %s contains %q", property, args.Contains)
	}
	return s.assert(ctx, args.Timing, claim{expected: expected, judge: func(v *view) (bool, string) {
		all := spellings(v)
		return slices.ContainsFunc(all, func(value string) bool {
			return args.Equals != "" && value == args.Equals || args.Contains != "" && strings.Contains(fold(value), fold(args.Contains))
		}), fmt.Sprintf("it is %q", all[0])
	}})
}

func (s *Session) assertURL(ctx context.Context, args web.AssertMatchArgs) (string, error) {
	return s.assertMatch(ctx, "URL", args, func(v *view) []string {
		u, err := url.Parse(v.URL)
		if err != nil {
			return []string{v.URL}
		}
		return []string{v.URL, strings.TrimSuffix(v.URL, "/"), u.Path, u.RequestURI(), strings.TrimPrefix(v.URL, u.Scheme+"://"+u.Host)}
	})
}

func (s *Session) assertTitle(ctx context.Context, args web.AssertMatchArgs) (string, error) {
	return s.assertMatch(ctx, "title", args, func(v *view) []string { return []string{v.Title} })
}

func (s *Session) assertMessage(ctx context.Context, args web.AssertMessageArgs) (string, error) {
	wanted := fold(args.Text)
	if wanted == "" {
		return "", action.Invalid("assert_message needs a text")
	}
	return s.assert(ctx, args.Timing, claim{expected: fmt.Sprintf("a message says %q", args.Text), judge: func(v *view) (bool, string) {
		holds := slices.ContainsFunc(v.messages, func(message string) bool { return hasPhrase(fold(message), wanted) })
		return holds, fmt.Sprintf("the messages since the last action are %q", v.messages)
	}})
}
