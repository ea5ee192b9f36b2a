package web

import (
	"fmt"
	"slices"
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
