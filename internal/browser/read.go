package browser

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

// The size budget of a Page.
const (
	maxControls  = 300
	maxTextBytes = 16000
)

func (s *Session) read(ctx context.Context, args web.ReadArgs) (web.Page, error) {
	if args.Scope != "" && args.Scope != web.ScopeViewport && args.Scope != web.ScopePage {
		return web.Page{}, action.Invalid(`scope is %q; it must be "viewport" or "page"`, args.Scope)
	}
	find := fold(args.Find)
	whole := args.Scope == web.ScopePage || find != ""
	v, err := s.look(ctx, outlineRequest{Whole: whole})
	if err != nil {
		return web.Page{}, err
	}
	c := v.content(whole)
	if find != "" {
		c = c.matching(find)
	}
	return s.page(v, c), nil
}

// content is what a person can see and use in a view, before the size budget.
type content struct {
	lines    []string
	controls []*item
	// lineOf gives the line at which each control stands.
	lineOf             map[*item]int
	offscreen, covered int
}

func (v *view) content(whole bool) content {
	c := content{offscreen: v.Unvisited, lineOf: map[*item]int{}}
	var line strings.Builder
	var unplaced []*item
	var lastDoc *document
	endLine := func() {
		if line.Len() > 0 {
			c.lines = append(c.lines, line.String())
			line.Reset()
		}
	}
	for i := range v.Items {
		switch it := &v.Items[i]; {
		case it.Covered:
			if it.Control {
				c.covered++
			}
		case it.Offscreen && !whole:
			if it.Control {
				c.offscreen++
			}
		case it.Control:
			c.controls, unplaced = append(c.controls, it), append(unplaced, it)
		case it.Text != "":
			if it.Gap == "\n" || it.doc != lastDoc {
				endLine()
			} else if line.Len() > 0 {
				line.WriteString(it.Gap)
			}
			line.WriteString(it.Text)
			for _, control := range unplaced {
				if control.Name == it.Text {
					c.lineOf[control] = len(c.lines)
				}
			}
			unplaced, lastDoc = unplaced[:0], it.doc
		}
	}
	endLine()
	return c
}

// matching keeps what has the phrase, or failing that all its words, or failing that its letters.
func (c content) matching(phrase string) content {
	words := strings.Fields(phrase)
	found := content{covered: c.covered}
	for _, matches := range []func(string) bool{
		func(text string) bool { return hasPhrase(text, phrase) },
		func(text string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !hasPhrase(text, word) })
		},
		func(text string) bool { return strings.Contains(text, phrase) },
	} {
		matched := map[int]bool{}
		for i, line := range c.lines {
			if matched[i] = matches(fold(line)); matched[i] {
				found.lines = append(found.lines, excerpt(line, words[0], 1000))
			}
		}
		for _, it := range c.controls {
			line, placed := c.lineOf[it]
			if placed && matched[line] || matches(fold(it.Name+" "+it.Value+" "+it.Context)) {
				found.controls = append(found.controls, it)
			}
		}
		if found.lines != nil || found.controls != nil {
			break
		}
	}
	return found
}

// excerpt shortens text to the part around a folded word.
func excerpt(text, word string, limit int) string {
	if at := strings.Index(strings.ToLower(text), word); len(text) > limit && at > limit/2 && at < len(text) {
		text = "…" + strings.ToValidUTF8(text[at-limit/2:], "")
	}
	return shorten(text, limit)
}

func (s *Session) page(v *view, c content) web.Page {
	page := web.Page{
		URL: v.URL, Title: v.Title, Heading: v.Heading, Status: v.Status, Notes: v.notes,
		Offscreen: c.offscreen, Covered: c.covered, Digest: c.digest(v.URL), Controls: []web.Control{},
	}
	var text strings.Builder
	for i, line := range c.lines {
		room := maxTextBytes - text.Len()
		text.WriteString(s.vault.Clip(line, room) + "\n") // masked again: a secret may span several texts
		if len(line) >= room {
			page.Omitted = len(c.lines) - i
			break
		}
	}
	page.Text = strings.TrimSuffix(text.String(), "\n")

	// What is on screen has first claim on the budget.
	offscreenRoom := maxControls
	for _, it := range c.controls {
		if !it.Offscreen {
			offscreenRoom--
		}
	}
	for _, it := range c.controls {
		if it.Offscreen {
			offscreenRoom--
		}
		if len(page.Controls) == maxControls || it.Offscreen && offscreenRoom < 0 {
			page.Omitted++
			continue
		}
		page.Controls = append(page.Controls, it.control())
	}
	return page
}

func (c content) digest(address string) string {
	hash := sha256.New()
	hash.Write([]byte(address + "\x00" + strings.Join(c.lines, "\n")))
	for _, it := range c.controls {
		fmt.Fprint(hash, "\x00", it.Role, "\x00", it.Name, "\x00", it.condition())
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// condition is a control's value and states, apart from the focus.
func (it *item) condition() string {
	condition := it.Value
	for _, state := range it.States {
		if state != web.StateFocused {
			condition += "\x00" + state
		}
	}
	return condition
}

const maxChanges = 30

func changesBetween(before, after content) web.Changes {
	var changes web.Changes
	add := func(list *[]web.Control, it *item) {
		if len(*list) < maxChanges {
			*list = append(*list, it.control())
		}
	}
	earlier := map[element]*item{}
	for _, it := range before.controls {
		earlier[it.element()] = it
	}
	for _, it := range after.controls {
		if old := earlier[it.element()]; old == nil {
			add(&changes.Added, it)
		} else if old.condition() != it.condition() {
			add(&changes.Updated, it)
		}
		delete(earlier, it.element())
	}
	for _, it := range before.controls {
		if earlier[it.element()] != nil {
			add(&changes.Removed, it)
		}
	}
	changes.TextAdded, changes.TextRemoved = linesBeyond(after.lines, before.lines), linesBeyond(before.lines, after.lines)
	return changes
}

// linesBeyond gives the lines that occur more often than in others.
func linesBeyond(lines, others []string) []string {
	count := map[string]int{}
	for _, line := range others {
		count[line]++
	}
	var beyond []string
	for _, line := range lines {
		if count[line]--; count[line] < 0 && len(beyond) < maxChanges {
			beyond = append(beyond, shorten(line, eventLimit))
		}
	}
	return beyond
}
