// Package knowledge reads the notes that people keep about a site's pages. docs/plans.md describes the format.
package knowledge

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/internal/textfile"
)

// Note is one knowledge file.
type Note struct {
	File, Text string
	Wait       time.Duration // after reaching the page
	WaitFor    string        // a CSS selector
}

// Base is a folder of notes. A nil Base has none.
type Base struct{ entries []entry }

// entry is a note and the pages that it is for.
type entry struct {
	Note
	urls        []pattern // any of them; none means every page
	mainHeading []pattern // all of them
	subheadings []pattern
}

// Load reads every Markdown file below dir, or reports all their mistakes. An absent dir gives an empty base.
func Load(dir string) (base *Base, warnings []string, err error) {
	base = &Base{}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return base, nil, nil
	}
	var mistakes []error
	// The final separator makes the walk enter a dir that is a link.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || strings.HasPrefix(file.Name(), ".") || !strings.EqualFold(filepath.Ext(path), ".md") {
			return err
		}
		content, err := textfile.Read(path)
		report := &textfile.Report{File: path}
		base.entries = append(base.entries, parse(content, report))
		warnings, mistakes = append(warnings, report.Warnings()...), append(mistakes, err, report.Err())
		return nil
	})
	if err := errors.Join(append(mistakes, err)...); err != nil {
		return nil, warnings, err
	}
	return base, warnings, nil
}

// For returns the notes for a page, in the order of their paths. A note's h1 must match one of the
// headings, if there are any. Its h2 and h3 must too, but only if there is more than the main heading.
func (b *Base) For(pageURL string, headings []string) (notes []Note) {
	if b == nil {
		return nil
	}
	headings = slices.DeleteFunc(slices.Clone(headings), func(heading string) bool { return strings.TrimSpace(heading) == "" })
	for _, e := range b.entries {
		onPage := len(e.urls) == 0 || slices.ContainsFunc(e.urls, func(p pattern) bool { return p.matchesURL(pageURL) })
		if onPage && (len(headings) == 0 || allMatch(e.mainHeading, headings)) && (len(headings) <= 1 || allMatch(e.subheadings, headings)) {
			notes = append(notes, e.Note)
		}
	}
	return notes
}

func allMatch(patterns []pattern, headings []string) bool {
	return !slices.ContainsFunc(patterns, func(p pattern) bool { return !slices.ContainsFunc(headings, p.matchesHeading) })
}

// Texts returns the body of every note.
func (b *Base) Texts() (texts []string) {
	if b == nil {
		return nil
	}
	for _, e := range b.entries {
		texts = append(texts, e.Text)
	}
	return texts
}
