// Package envelope writes the result of a browsing command as short, stable text for people and coding agents.
package envelope

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/terminal"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// view is a result that is itself a page.
type view web.Page

// fields are those that the built-in flows' results may have.
type fields struct {
	view
	web.Outcome
	Steps      []string
	Opinion    string
	Verdict    string
	Reason     string
	Assertions []qa.Assertion
	Outcomes   []struct {
		qa.Outcome
		SettledBy string `json:"settled_by"`
	}
	Path         string
	Control      string
	UnusedValues []string `json:"unused_values"`
}

// Text starts with the status. A result of another shape follows as JSON.
func Text(status action.Status, message string, result json.RawMessage) string {
	lines := []string{strings.TrimSuffix(fmt.Sprintf("%s: %s", status, message), ": ")}
	var f fields
	_ = json.Unmarshal(result, &f) // what does not fit stays empty
	details := f.lines()
	if len(details) == 0 && len(result) > 0 && string(result) != "null" {
		details = []string{string(result)}
	}
	return terminal.Plain(strings.Join(append(lines, details...), "\n"))
}

func (f fields) lines() (lines []string) {
	say := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				lines = append(lines, strings.ReplaceAll(strings.ReplaceAll(label+": "+value, " \n", "\n"), "\n", "\n  "))
			}
		}
	}
	page, acted := web.Page(f.view), f.Page.URL != ""
	if acted {
		page = f.Page
	}
	say("url", page.URL)
	say("title", page.Title)
	say("control", f.Control)
	say("step", f.Steps...)
	say("value that no field took", f.UnusedValues...)
	say("opinion", f.Opinion)
	if f.Verdict != "" {
		say("verdict", f.Verdict+": "+f.Reason)
	}
	for i, outcome := range f.Outcomes {
		say(fmt.Sprint("outcome ", i+1), fmt.Sprintf("%s, by %s: %s", outcome.Status, outcome.SettledBy, outcome.Text))
		for _, assertion := range outcome.Assertions {
			say("  assertion", assertion.String())
		}
	}
	for _, assertion := range f.Assertions {
		say("assertion", assertion.String())
	}
	say("file", f.Path)
	if acted {
		say("effect", f.Effects()...)
	} else {
		say("note", page.Notes...)
	}
	say("console error", f.ConsoleErrors...)
	say("failed request", f.FailedRequests...)
	if !acted || f.Changes.Navigated {
		say("text", page.Text)
		if listing := page.Listing(); listing != "" {
			say("controls", "\n"+listing)
		}
	}
	return lines
}
