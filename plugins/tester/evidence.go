package tester

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

type weighArgs struct {
	Claim      string           `json:"claim"`
	Assertions []qa.CheckResult `json:"assertions"`
}

// weighAlone is for a claim about the page as it is, with no change that its evidence must follow.
func weighAlone(ctx context.Context, in weighArgs) ([]qa.Assertion, error) {
	c := readClaim(in.Claim, qa.Scenario{})
	c.unchanged = true
	return new(history).weigh(ctx, c, in.Assertions, false)
}

// weigh decides, with no model, which of an outcome's passed assertions are evidence for it.
func (h *history) weigh(ctx context.Context, c claim, reported []qa.CheckResult, seenToHold bool) ([]qa.Assertion, error) {
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	if err != nil {
		return nil, err
	}
	var weighed []qa.Assertion
	var asserted []string
	for _, report := range reported {
		result := report
		if !seenToHold { // a decision before navigator.verify could report an assertion that never ran
			if result, err = report.Check.Run(ctx, web.Timing{WaitMS: new(0)}); err != nil {
				return nil, err
			}
		}
		assertion := qa.Assertion{Text: result.Text, Passed: true}
		if !result.Passed {
			assertion.Text, assertion.NoEvidence = report.Text, "it does not hold when it is run again"
		} else if assertion.NoEvidence, err = h.objection(ctx, c, result.Check, page); err != nil {
			return nil, err
		}
		if result.Passed {
			asserted = append(asserted, operands(result.Check))
		}
		weighed = append(weighed, assertion)
	}
	if missing := c.unasserted(strings.Join(asserted, " ")); missing != "" {
		for i := range weighed {
			if weighed[i].NoEvidence == "" {
				weighed[i].NoEvidence = fmt.Sprintf("the outcome says %q, and no assertion does", missing)
			}
		}
	}
	return weighed, nil
}

// objection says why an assertion that holds does not show the claim. It is empty if there is none.
func (h *history) objection(ctx context.Context, c claim, check qa.Check, page web.Page) (string, error) {
	message, belied := h.messageOf(check), h.belied(c, check, page)
	switch {
	case !c.relatesTo(operands(check), message != ""):
		return "it shares no word with the outcome", nil
	case namesThePage(check, page) && !c.aboutPlace:
		return "it shows only which page this is", nil
	case message != "" && !c.aboutMessage && !c.quotesMostOf(message):
		return "a message does not show that it happened; assert on the page that holds the data, or reload first", nil
	case check.Value != nil && slices.Contains(h.Typed, *check.Value) && !c.aboutField && !c.unchanged:
		return "the field holds only what Tester typed; save it and load the page anew", nil
	case c.needsInput && !h.changedAnything():
		return "the scenario is about a change, and none was made", nil
	case c.opposedBy(check):
		return `it says the opposite of the outcome; an outcome that expects absence must say "not", "no longer" or "(absent)"`, nil
	case belied != "":
		return belied, nil
	}
	return h.objectionFromThePast(ctx, c, check)
}

func (h *history) objectionFromThePast(ctx context.Context, c claim, check qa.Check) (string, error) {
	mayHaveHeld := check.Kind == qa.CheckMessage || c.unchanged || c.negative && deniesOrCompares(check) || c.onlyLooks && !h.changedAnything()
	if mayHaveHeld && !check.IsAbsence() {
		return "", nil
	}
	held, failed, err := h.past(ctx, check)
	switch {
	case err != nil || failed:
		return "", err
	case held && !mayHaveHeld:
		return `it already held before the change; an outcome that expects no change must say "still"`, nil
	case !check.IsAbsence():
		return "", nil
	}
	name, err := c.stillShown(ctx, check)
	if name != "" {
		return fmt.Sprintf("its text was never seen, and the page shows %q", name), err
	}
	return "", err
}

// operands is the text that a check is about.
func operands(check qa.Check) string {
	parts := []string{check.Text, check.Name, check.Within, check.State}
	if check.Value != nil {
		parts = append(parts, *check.Value)
	}
	if check.Kind == qa.CheckCount {
		parts = append(parts, strconv.Itoa(check.Count), check.Role)
	}
	return strings.Join(parts, " ")
}

// deniesOrCompares reports whether a check can show that something did not happen. Mere presence cannot.
func deniesOrCompares(check qa.Check) bool {
	return check.Kind == qa.CheckNoText || check.Kind == qa.CheckCount || check.Kind == qa.CheckControl && (check.State != "" || check.Value != nil)
}

// messageOf returns the message that a check rests on, or may rest on.
func (h *history) messageOf(check qa.Check) string {
	if check.Kind != qa.CheckMessage && check.Kind != qa.CheckText && (check.Kind != qa.CheckCount || check.Text == "") {
		return ""
	}
	for _, message := range h.Messages {
		if contains(message, check.Text) && contains(message, check.Within) {
			return message
		}
	}
	if check.Kind == qa.CheckMessage {
		return check.Text
	}
	return ""
}

func namesThePage(check qa.Check, page web.Page) bool {
	switch check.Kind {
	case qa.CheckURL, qa.CheckTitle:
		return true
	case qa.CheckText:
		return len(words(check.Text)) < 2 && contains(page.Heading, check.Text)
	}
	return false
}
