package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/internal/textfile"
)

// body is what stands under one title.
type body struct {
	report     *textfile.Report
	isScenario bool

	url, priority   string
	repeatable      *bool
	setup, teardown []Hook
	notes           []string
	notesSize       int
	entries         map[topic][]*entry

	section  block         // the label of the open section
	outer    block         // the section that resumes after a label inside a list
	opened   map[topic]int // the line of each list's label
	open     *entry        // the entry that a wrapped line continues
	hasItems bool          // the open section has list items
}

func (b *body) read(blocks []block) {
	b.section, b.outer, b.open = block{}, block{}, nil
	unlabelledSteps := b.isScenario && !slices.ContainsFunc(blocks, func(b block) bool { return b.label.topic == steps })
	for i, current := range blocks {
		var next block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		if current.kind == item && b.section.depth > 0 && current.depth < b.section.depth {
			b.section, b.hasItems = b.outer, true
		}
		switch about := b.section.label.topic; {
		case b.readLabel(current, next):
		case b.refuseTable(current):
		case b.section.label.isList():
			b.addToList(current, next)
		case about == "" && unlabelledSteps && (current.kind == item || b.open != nil && (current.wrapped || current.depth > 0)):
			b.addEntry(steps, current)
		default:
			b.open = nil
			b.readOtherText(current)
		}
	}
}

// readLabel opens a section or takes a setting, and reports whether the block was one.
func (b *body) readLabel(current, next block) bool {
	found, inList := current.label, b.section.label.isList()
	if inList && current.depth > 0 && !interruptsList(current, b.section) {
		return false
	}
	looksLikeLabel := b.isScenario && current.kind == prose && current.depth == 0 && (found.marked || next.kind == item)
	if meant, advice := found.misspelling(); meant != "" && looksLikeLabel {
		b.report.Fail(current.line, "%q is not a section. %s", found.name, advice)
		found.topic, current.label.topic = meant, meant
	}
	if found.topic == "" {
		return false
	}
	b.open = nil
	switch {
	case found.isList():
		b.openList(current, next)
	case found.value == "":
		b.enter(current, next)
		if found.topic == notes && b.isScenario {
			b.note(current.line, current.text)
		}
	case found.topic == startURL && b.section.label.topic == expected:
		b.report.Fail(current.line, `this may be the start URL or an outcome; move it above Expected, or start it with "- "`)
	case !b.set(found.topic, found.value, current.line):
		if b.isScenario || found.topic != notes || b.section.label.topic == requirements {
			b.note(current.line, current.text)
		}
	}
	return true
}

// interruptsList tells labels from steps and outcomes such as "Description: a mug" or "URL: /cart".
func interruptsList(current, section block) bool {
	found := current.label
	isHook := (found.topic == setup || found.topic == teardown) && flowNames.MatchString(bare(found.value))
	return found.isUnmistakable() || isHook && current.kind == item && current.depth == 1 && section.depth == 0
}

// enter opens a section. One that is labelled inside a list lasts while items are at its depth or deeper.
func (b *body) enter(current, next block) {
	if current.depth > 0 && (current.kind != item || current.label.value != "" || next.depth > current.depth) {
		current.depth++
	}
	if b.section.depth == 0 {
		b.outer = b.section
	}
	b.section, b.hasItems = current, false
}

func (b *body) openList(current, next block) {
	found, before := current.label, b.section
	first, repeated := b.opened[found.topic]
	besideStep := found.topic == expected && current.depth > 0 && (before.label.isList() || b.outer.label.topic == steps)
	oneMoreLine := found.value != "" && before.label.topic == found.topic && current.kind != heading
	switch {
	case !b.isScenario:
		b.report.Fail(current.line, `%q belongs to no scenario; put a heading such as "# A shopper signs in" above it`, found.name)
	case besideStep || oneMoreLine:
	case repeated:
		b.report.Fail(current.line, "a second %s section would merge two scenarios (the first is on line %d); give the second scenario a heading, or join the lists", found.topic, first)
	default:
		if b.opened == nil {
			b.opened = map[topic]int{}
		}
		b.opened[found.topic] = current.line
	}
	b.enter(current, next)
	if found.value == "" {
		return
	}
	if found.topic == expected && before.label.topic == steps && current.depth == 0 && next.kind == item && next.label.topic == "" && !strings.HasSuffix(found.value, ":") {
		b.report.Fail(next.line, `this may be a step or an outcome; indent line %d under its step, or put "Expected:" on a line of its own`, current.line)
	}
	b.addEntry(found.topic, block{line: current.line, text: found.value})
}

var (
	tableRule  = regexp.MustCompile(`^\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?$`)
	listColumn = regexp.MustCompile(`(?i)\|\s*\**expected|^\|?\s*\**(?:steps?|actions?)\**\s*\|`)
)

// refuseTable reports a table that stands for a list. One indented under an item is that item's data.
func (b *body) refuseTable(current block) bool {
	if current.kind != prose || current.depth > 0 {
		return false
	}
	inList := b.section.label.isList()
	if inList && tableRule.MatchString(current.text) || b.section.label.topic == "" && !current.wrapped && listColumn.MatchString(current.text) {
		b.report.Fail(current.line, `steps and outcomes cannot be read from a table; write them as lists under "Steps" and "Expected"`)
		return true
	}
	return false
}

// readOtherText takes what is neither a step nor an outcome. Of a suite's text, scenarios inherit only the prerequisites.
func (b *body) readOtherText(current block) {
	about := b.section.label.topic
	switch {
	case about == requirements && isBareURL(current):
		b.set(startURL, current.text, current.line)
	case current.kind != code && b.set(about, current.text, current.line):
	case b.isScenario || about == requirements || about == setup:
		if current.kind == item {
			current.text = "- " + current.text
		}
		b.note(current.line, current.text)
	case about == "" && current.kind == item && !b.hasItems:
		b.hasItems = true
		b.report.Warn(current.line, `this list belongs to no scenario and is not used; put it under "Prerequisites", "Notes" or a scenario`)
	}
}

// note keeps text for Scenario.Notes. A suite's is limited, since each of its scenarios gets a copy.
func (b *body) note(line int, text string) {
	hadRoom := b.notesSize <= maxSharedSize
	b.notesSize += len(text) + 1
	switch {
	case b.isScenario || b.notesSize <= maxSharedSize:
		b.notes = append(b.notes, text)
	case hadRoom:
		b.report.Fail(line, "the prerequisites are longer than %d bytes; move some to a knowledge file", maxSharedSize)
	}
}
