package plan

import (
	"regexp"
	"slices"
	"strings"
)

var (
	emphasised = regexp.MustCompile(`^[*_].*[*_]$`)
	// outcomeInStep finds the label in "Click Save -> Expected: it is saved".
	outcomeInStep = regexp.MustCompile(`(?i)(?:\s*(?:-+>|=>|[→⇒—–|,;])\s*|\s+(?:- )?)[*_]*expected(?: (?:result|outcome)s?)?[*_]*:[*_]*\s+`)
)

// entry is a step or an outcome.
type entry struct {
	line, depth int
	isItem      bool
	lines       []string // Markdown
	code        []string
}

// addToList takes a block of the open Steps or Expected section.
func (b *body) addToList(current, next block) {
	about := b.section.label.topic
	continues := b.open != nil && (current.wrapped || current.depth > 0 || current.kind == code)
	isLeadIn := next.kind == item && strings.HasSuffix(strings.TrimRight(current.text, "*_"), ":")
	switch {
	case current.kind == item || continues:
		b.hasItems = b.hasItems || current.kind == item
		b.addEntry(about, current)
	case current.kind == code:
		b.report.Fail(current.line, `a code fence cannot stand for the %s list; write each entry on a line that starts with "- "`, about)
	case b.hasItems && about == expected && next.kind == item && !isLeadIn && current.kind == prose && emphasised.MatchString(current.text):
		b.report.Fail(current.line, `the list after this line would join the outcomes above; make the line a heading if it starts a scenario, or end it with a colon`)
	case current.kind == heading && next.kind == item && !isLeadIn:
		b.open = nil
		b.note(current.line, current.text)
	case b.hasItems && current.kind != heading && !isLeadIn:
		if !current.wrapped {
			b.report.Warn(current.line, `this text is outside the %s list, so it is read as a note; start it with "- " if it belongs there`, about)
		}
		b.open = nil
		b.note(current.line, current.text)
	default:
		b.hasItems = false
		b.addEntry(about, current)
	}
}

// isContinuedBy reports whether a line belongs to the entry. Without bullets, only a change to
// lower case tells a wrapped line from the next entry.
func (e *entry) isContinuedBy(line, section block) bool {
	startsSentence := e.line == section.line || !startsLower(e.lines[0])
	return line.depth > 0 || line.wrapped && (e.isItem || startsSentence && startsLower(line.text))
}

// addEntry starts an entry or continues the open one.
func (b *body) addEntry(about topic, current block) {
	switch open := b.open; {
	case open != nil && current.kind == code:
		open.code = append(open.code, current.text)
	case open != nil && current.kind == prose && open.isContinuedBy(current, b.section):
		open.lines = append(open.lines, current.text)
	default:
		if b.entries == nil {
			b.entries = map[topic][]*entry{}
		}
		b.open = &entry{line: current.line, depth: current.depth, isItem: current.kind == item, lines: []string{current.text}}
		b.entries[about] = append(b.entries[about], b.open)
	}
}

// splitOffOutcomes moves an outcome that stands on its step's line to the outcomes.
func (b *body) splitOffOutcomes() {
	for _, step := range b.entries[steps] {
		text := strings.Join(step.lines, " ")
		at := outcomeInStep.FindStringIndex(text)
		if at == nil || (strings.Count(text[:at[0]], `"`)+strings.Count(text[:at[0]], "`"))%2 == 1 {
			continue
		}
		step.lines = []string{text[:at[0]]}
		b.entries[expected] = append(b.entries[expected], &entry{line: step.line, depth: step.depth, lines: []string{text[at[1]:]}})
		slices.SortStableFunc(b.entries[expected], func(a, b *entry) int { return a.line - b.line })
	}
}

// list returns the steps or the outcomes. An entry that ends with a colon is put before each one nested in it.
func (b *body) list(about topic) (texts []string) {
	type leadIn struct {
		depth int
		text  string
	}
	var leadIns []leadIn
	entries := b.entries[about]
	for i, e := range entries {
		markdown := strings.Join(e.lines, " ")
		if len(markdown) > maxTextSize {
			b.report.Fail(e.line, "the item is longer than %d bytes; split it", maxTextSize)
			markdown = "…"
		}
		text := strings.Join(append([]string{plain(markdown)}, e.code...), "\n")
		for len(leadIns) > 0 && leadIns[len(leadIns)-1].depth >= e.depth {
			leadIns = leadIns[:len(leadIns)-1]
		}
		if len(leadIns) > 0 {
			text = leadIns[len(leadIns)-1].text + " " + text
		}
		if i+1 < len(entries) && entries[i+1].depth > e.depth && strings.HasSuffix(text, ":") && len(text) <= maxLeadInLength {
			leadIns = append(leadIns, leadIn{e.depth, text})
		} else if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
