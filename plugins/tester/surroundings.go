package tester

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

var (
	crashing = vocabulary{`something went wrong|internal server error|application error|unexpected error|bad gateway|service unavailable`}
	// labelled finds "total is $42.00" in an outcome.
	labelled = regexp.MustCompile(`(\pL+) (?:is|are|equals|reads|shows|becomes|comes to)(?: now| still)? \p{Sc}?(\d+(?:[.,]\d+)*)`)
)

// belied says why the rest of the page keeps a check that holds from showing the claim. It is empty if it does not.
func (h *history) belied(c claim, check qa.Check, page web.Page) string {
	switch {
	case check.IsAbsence():
		if damage := h.damage(c, page); damage != "" {
			return "anything is absent from a broken page, and " + damage
		}
	case check.Kind == qa.CheckText || check.Kind == qa.CheckMessage:
		lines := slices.DeleteFunc(append(strings.Split(page.Text, "\n"), h.Messages...), func(line string) bool { return !contains(line, check.Text) })
		if len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !c.negates(line, words(check.Text)) }) {
			return fmt.Sprintf("the page denies it: %.100q", lines[0])
		}
		if label, value := c.otherValue(check, words(page.Text)); label != "" {
			return fmt.Sprintf("the page has %s after %q; assert the label with its value", value, label)
		}
	}
	return ""
}

func (h *history) damage(c claim, page web.Page) string {
	switch {
	case page.Status >= http.StatusBadRequest && !contains(c.text, fmt.Sprint(page.Status)):
		return fmt.Sprintf("this one has the status %d", page.Status)
	case page.Text == "" && len(page.Controls) == 0:
		return "this one is blank"
	case h.ServerError != "":
		return "a request failed: " + h.ServerError
	case crashing.in(page.Text) && !crashing.in(c.instructions+" "+c.text):
		return "this one reports a crash"
	}
	return ""
}

// otherValue finds a label of the outcome that the check leaves out, and that the page shows only with other values.
func (c claim) otherValue(check qa.Check, shown []string) (label, value string) {
	for _, groups := range labelled.FindAllStringSubmatch(strings.ToLower(c.text), -1) {
		var values []string
		for i := 1; i < len(shown); i++ {
			if shown[i-1] == groups[1] && isValue(shown[i]) {
				values = append(values, shown[i])
			}
		}
		asserted := words(operands(check))
		if len(values) > 0 && !mentions(values, groups[2]) && mentions(asserted, groups[2]) && !slices.Contains(asserted, groups[1]) {
			return groups[1], values[0]
		}
	}
	return "", ""
}

// stillShown gives a name that the outcome and a check of absence share, if the page shows it.
// The check then holds only by the words that it adds, which perhaps no page ever has.
func (c claim) stillShown(ctx context.Context, check qa.Check) (string, error) {
	asserted := words(check.Text + " " + check.Name)
	var name []string
	isName := len(c.quoted) > 0
	for _, token := range tokens.FindAllString(c.text, -1) {
		word := strings.ToLower(token)
		if slices.Contains(asserted, word) && !slices.Contains(filler, word) && !stating.in(word) && word != "a" && word != "an" {
			name, isName = append(name, token), isName || isValue(word) || unicode.IsUpper([]rune(token)[0])
		} else if name != nil {
			break
		}
	}
	if !isName || name == nil || len(name) == len(asserted) || slices.ContainsFunc(c.quoted, func(quoted string) bool { return slices.Equal(words(quoted), asserted) }) {
		return "", nil
	}
	narrowed := qa.Check{Kind: qa.CheckText, Text: strings.Join(name, " "), Within: check.Within}
	result, err := narrowed.Run(ctx, web.Timing{WaitMS: new(0)})
	if !result.Passed {
		return "", err
	}
	return narrowed.Text, err
}
