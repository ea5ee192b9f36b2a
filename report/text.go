package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/terminal"
)

// Text gives the scenario's status word, title and time, and under them its reason and each
// outcome with its assertions. It is safe to print.
func (s Scenario) Text() string {
	var text outline
	text.add(0, "%s %s (%s)", strings.ToUpper(string(s.Status)), s.Title, joinPresent(", ", s.ReplayMark(), duration(s.Seconds)))
	if s.Reason != "" {
		text.add(1, "%s", s.Reason)
	}
	for _, note := range s.RecordingNotes() {
		text.add(1, "%s", note)
	}
	for _, outcome := range s.Outcomes {
		text.add(1, "%s %s: %s", symbol(outcome.Status), outcome.Status, outcome.Text)
		text.addAssertions(3, outcome.Assertions)
		if len(outcome.Assertions) == 0 {
			text.add(3, "no assertion ran")
		}
	}
	return text.String()
}

func (s Scenario) timelineText() string {
	var text outline
	for _, entry := range s.Timeline {
		if entry.Step != nil {
			text.addStep(duration(entry.Seconds), entry.Step)
		}
		if entry.Decision != nil {
			text.addDecision(duration(entry.Seconds), entry.Decision)
		}
	}
	return text.String()
}

// symbol tells the statuses apart where there is no colour.
func symbol(s Status) string {
	return cmp.Or(map[Status]string{Passed: "✓", Failed: "✗", Skipped: "»", Unverified: "?"}[s], "!")
}

// assertionStatus is what the assertion does for its outcome.
func assertionStatus(a Assertion) Status {
	switch {
	case !a.Passed:
		return Failed
	case a.NoEvidence != "":
		return Unverified
	}
	return Passed
}

// answers lists a decision's answers by name, so that a report is the same each time.
func answers(decision *interp.Decision) []interp.Answer {
	var list []interp.Answer
	for _, name := range slices.Sorted(maps.Keys(decision.Answers)) {
		answer := decision.Answers[name]
		answer.Question, answer.Label = cmp.Or(answer.Question, name), cmp.Or(answer.Label, "undecided")
		list = append(list, answer)
	}
	return list
}

// probability keeps enough digits to show a near miss of a threshold.
func probability(p float64) string {
	return fmt.Sprintf("%.4g", p)
}

// outline is indented text.
type outline []string

// add indents an item's later lines further, so that none of them can pose as an item.
func (o *outline) add(depth int, format string, args ...any) {
	indent := strings.Repeat("  ", depth)
	item := strings.TrimSpace(plain(fmt.Sprintf(format, args...)))
	*o = append(*o, indent+strings.ReplaceAll(item, "\n", "\n"+indent+"  | "))
}

func (o *outline) addAssertions(depth int, assertions []Assertion) {
	for _, assertion := range assertions {
		if status := assertionStatus(assertion); status == Unverified {
			o.add(depth, "no evidence: %s (%s)", assertion.NoEvidence, assertion.Text)
		} else {
			o.add(depth, "%s: %s", status, assertion.Text)
		}
	}
}

// addLabelled adds an item for each text that is not empty.
func (o *outline) addLabelled(label string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			o.add(1, "%s: %s", label, text)
		}
	}
}

func (o *outline) addStep(when string, step *Step) {
	o.add(0, "%s %s: %s", when, step.Role, step.Action)
	if step.Failed {
		o.addLabelled("failed", cmp.Or(step.Result, "no result"))
	} else {
		o.addLabelled("result", step.Result)
	}
	o.addAssertions(1, step.Assertions)
	o.addLabelled("opinion", step.Opinion)
	o.addLabelled("console error", step.ConsoleErrors...)
	o.addLabelled("failed request", step.FailedRequests...)
}

func (o *outline) addDecision(when string, decision *interp.Decision) {
	o.add(0, "%s decision %s: %s", when, decision.Name, decision.Branch)
	for _, answer := range answers(decision) {
		o.add(1, "%s → %s (%s)", answer.Question, answer.Label, probability(answer.Probability))
	}
	if decision.Model != nil {
		o.addLabelled("model", *decision.Model)
	}
	if decision.Reason != nil {
		o.addLabelled("reason", string(*decision.Reason))
	}
	o.addLabelled("detail", decision.Detail)
}

func (o outline) String() string {
	return strings.Join(o, "\n")
}

// joinPresent joins the parts that are not empty.
func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// plain makes text valid UTF-8 with no control characters but tabs and line feeds.
func plain(text string) string {
	return terminal.Plain(strings.ReplaceAll(text, "\r\n", "\n"))
}

// writePlain writes a whole report, which people also print in terminals and CI logs.
func writePlain(w io.Writer, document string) error {
	_, err := io.WriteString(w, plain(document))
	return err
}
