package web

import (
	"fmt"
	"slices"
	"strings"
)

// String is the snapshot as a model reads it.
func (s Snapshot) String() string {
	text := fmt.Sprintf("URL: %s\nTitle: %q\n%s", s.URL, s.Title, s.Text)
	if s.Omitted > 0 {
		text += fmt.Sprintf("\n(%d more lines)", s.Omitted)
	}
	return text
}

// AsksForPassword reports whether the page lists a password field.
func (p Page) AsksForPassword() bool {
	return slices.ContainsFunc(p.Controls, func(c Control) bool { return c.Is(StatePassword) })
}

// Control finds a listed control by its ref.
func (p Page) Control(ref string) (Control, bool) {
	if i := slices.IndexFunc(p.Controls, func(c Control) bool { return c.Ref == ref }); i >= 0 {
		return p.Controls[i], true
	}
	return Control{}, false
}

// String is the page as a model reads it. Its text is quoted, so it cannot pass for a line of ours.
func (p Page) String() string {
	return fmt.Sprintf("URL: %s\nTitle: %q\nText: %.4000q\nControls:\n%s", p.URL, p.Title, p.Text, p.Listing())
}

// Listing gives one line for each control, and says how many are not listed.
func (p Page) Listing() string {
	var lines []string
	for _, control := range p.Controls {
		lines = append(lines, control.Line())
	}
	if p.Offscreen+p.Covered+p.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("(not listed: %d off screen, %d covered, %d over the size limit)", p.Offscreen, p.Covered, p.Omitted))
	}
	return strings.Join(lines, "\n")
}

// String names the control for people.
func (c Control) String() string {
	text := fmt.Sprintf("%s %q", c.Role, c.Name)
	if c.Context != "" {
		text += fmt.Sprintf(" (%.60s)", c.Context)
	}
	return text
}

// Line is the control in a list: its ref, name, value, states and options.
func (c Control) Line() string {
	line := fmt.Sprintf("[%s] %s", c.Ref, c)
	if c.Value != "" {
		line += fmt.Sprintf(" = %.100q", c.Value)
	}
	if len(c.States) > 0 {
		line += fmt.Sprint(" ", c.States)
	}
	if len(c.Options) > 0 {
		line += fmt.Sprintf(" options %q", c.Options)
	}
	return line
}

// Effects says what an input did, in a few short lines, the most telling first.
func (o Outcome) Effects() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	list := func(label string, items []string) {
		if len(items) > 0 {
			say("%s: %.120q", label, items[:min(len(items), 5)])
		}
	}
	if o.Changes.Navigated {
		say("now at %s (HTTP %d)", o.Page.URL, o.Page.Status)
	}
	list("messages", o.Messages)
	for _, dialog := range o.Dialogs {
		say("%s dialog %.200q, accepted: %t", dialog.Type, dialog.Text, dialog.Accepted)
	}
	for _, tab := range o.NewTabs {
		say("new tab %s at %s", tab.ID, tab.URL)
	}
	for _, download := range o.Downloads {
		say("downloaded %q", download.Name)
	}
	list("blocked, since the run is read-only", o.BlockedRequests)
	for _, control := range o.Changes.Updated[:min(len(o.Changes.Updated), 5)] {
		say("%s is now %.60q %v", control, control.Value, control.States)
	}
	list("new text", o.Changes.TextAdded)
	list("text gone", o.Changes.TextRemoved)
	for _, control := range o.Changes.Added[:min(len(o.Changes.Added), 12)] {
		say("new: %s", control.Line())
	}
	list("notes", o.Page.Notes)
	if !o.Changed {
		say("nothing changed")
	}
	return lines
}
