package plan

import (
	"slices"

	"github.com/engine/engine/internal/textfile"
)

// part is a title and the blocks up to the next one. The first part of a file has no title.
type part struct {
	marker block // the zero block if there is none
	title  block
	body   []block
}

// firstList finds the first Steps or Expected label.
func firstList(blocks []block) (found block, ok bool) {
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.label.isList() }); i >= 0 {
		return blocks[i], true
	}
	return block{}, false
}

func (p part) isScenario() bool {
	_, hasList := firstList(p.body)
	return p.marker.kind == testMarker || hasList && p.title.line > 0 && p.marker.kind != suiteMarker
}

// splitAtTitles cuts the blocks at the headings that name a suite, a group or a scenario.
func splitAtTitles(blocks []block, report *textfile.Report) []part {
	s := splitter{report: report, parts: []part{{}}}
	for i := 0; i < len(blocks); i++ {
		b, rest := blocks[i], blocks[i+1:]
		switch b.kind {
		case suiteMarker, testMarker:
			if len(rest) == 0 || !canFollow(b, rest[0]) {
				report.Fail(b.line, `the marker has no title; put a heading such as "# A shopper signs in" after it`)
				s.start(part{marker: b, title: block{kind: heading, line: b.line, text: "untitled", level: 1}})
				continue
			}
			s.start(part{marker: b, title: rest[0]})
			i++
		case heading:
			s.placeHeading(b, rest)
		default:
			s.add(b)
		}
	}
	return s.parts
}

// canFollow reports whether a block can be a marker's title. Explorbot takes a plain line as a suite's.
func canFollow(marker, title block) bool {
	if title.kind == heading {
		return title.label.topic == "" || title.label.topic == notes || title.level == 1 && !title.label.isUnmistakable()
	}
	return marker.kind == suiteMarker && title.kind == prose && title.label.topic == ""
}

type splitter struct {
	report *textfile.Report
	parts  []part
	// Of the last part:
	seen    map[topic]bool
	section block // the label of the open section
}

func (s *splitter) start(p part) {
	s.parts, s.seen, s.section = append(s.parts, p), nil, block{}
}

func (s *splitter) add(b block) {
	last := &s.parts[len(s.parts)-1]
	last.body = append(last.body, b)
	if b.label.isList() || b.label.topic != "" && b.kind == heading {
		if s.seen == nil {
			s.seen = map[topic]bool{}
		}
		s.seen[b.label.topic] = true
		if b.depth == 0 {
			s.section = b
		}
	}
}

// placeHeading starts a part, unless the heading belongs to the text of the last one.
func (s *splitter) placeHeading(h block, rest []block) {
	if h.label.topic != "" && (h.label.topic != notes || !headsScenarios(h, rest)) {
		s.add(h)
		return
	}
	last := s.parts[len(s.parts)-1]
	own := rest
	if end := slices.IndexFunc(rest, isTitle); end >= 0 {
		own = rest[:end]
	}
	list, hasList := firstList(own)
	if meant, advice := h.label.misspelling(); meant != "" && h.label.value == "" && list.label.topic != meant && startsAsSection(h, rest) {
		s.report.Fail(h.line, "%q is not a section. %s", h.label.name, advice)
		h.label.topic = meant
		s.add(h)
		return
	}

	inScenario := (last.marker.kind == testMarker || s.seen[steps] || s.seen[expected]) && h.level > last.title.level
	inSection := s.section.kind == heading && h.level > s.section.level && (inScenario || !s.section.label.isList() && !headsScenarios(h, rest))
	ownsList := hasList && (!inScenario || s.seen[list.label.topic] || list.kind != heading || list.level > h.level)
	switch {
	case ownsList:
		s.start(part{title: h})
	case h.dashed && s.section.label.isList() && endsOnLine(last.body, h.line-1):
		h.kind = prose
		s.add(h)
	case inSection:
		if inScenario && s.section.label.topic == notes && len(own) > 0 && own[0].kind == item {
			s.report.Warn(h.line, "%q is read as a part of the notes; if it is a scenario, give it Steps or Expected", plain(h.text))
		}
		s.add(h)
	case inScenario && len(own) > 0 && own[0].kind != item && own[0].kind != heading:
		s.report.Warn(h.line, "%q is not a section, so its text is read as notes; call it Steps, Expected or Notes", plain(h.text))
		h.label = label{topic: notes}
		s.add(h)
	case inScenario && hasList:
		s.report.Fail(h.line, "%q is not a section; call it Steps, Expected, Requirements or Notes", plain(h.text))
	default:
		s.start(part{title: h})
	}
}

func isTitle(b block) bool {
	return b.kind == suiteMarker || b.kind == testMarker || b.kind == heading && b.label.topic == ""
}

func endsOnLine(blocks []block, line int) bool {
	return len(blocks) > 0 && blocks[len(blocks)-1].line == line
}

// startsAsSection reports whether a list follows the heading, or text with no heading below it.
func startsAsSection(h block, rest []block) bool {
	if len(rest) == 0 || rest[0].label.topic != "" {
		return false
	}
	next := slices.IndexFunc(rest, func(b block) bool { return b.kind == heading })
	return rest[0].kind == item || rest[0].kind == prose && (next < 0 || rest[next].level <= h.level)
}

// headsScenarios reports whether Steps or Expected stand under a deeper heading, which makes even "Notes" a title.
func headsScenarios(h block, rest []block) bool {
	deeper := false
	for _, b := range rest {
		if b.kind == heading && b.level <= h.level {
			break
		}
		if deeper = deeper || b.kind == heading; deeper && b.label.isList() {
			return true
		}
	}
	return false
}
