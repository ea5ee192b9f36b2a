package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/internal/textfile"
)

// group is a heading above scenarios. The outermost is the suite.
type group struct {
	*body
	title  block
	level  int // a heading at this level or above ends it; 0 lasts until the next suite marker
	marked bool
}

// outline arranges parts into plans.
type outline struct {
	report    *textfile.Report
	plans     []Plan
	groups    []group    // the open ones, outermost first; never empty
	scenarios []Scenario // of the open suite
	count     int
}

func assemble(parts []part, report *textfile.Report) []Plan {
	o := outline{report: report}
	o.groups = []group{{body: &body{report: report}}}
	o.groups[0].read(parts[0].body)
	for i := 1; i < len(parts); i++ {
		p, next := parts[i], part{}
		if i+1 < len(parts) {
			next = parts[i+1]
		}
		if p.marker.kind != testMarker {
			o.leaveGroups(p.title.level)
		}
		switch {
		case p.isScenario():
			if o.count++; o.count > maxScenarios {
				report.Fail(p.title.line, "the file has more than %d scenarios; split it into several files", maxScenarios)
				return nil
			}
			o.addScenario(p)
		case p.marker.kind == suiteMarker:
			o.startSuite(p, 0)
		case next.title.level > p.title.level:
			o.startGroup(p)
		case i == 1 && next.title.line > 0 && !startsWithList(p.body), next.marker.kind == suiteMarker && o.count == 0:
			o.startSuite(p, 0) // the file's title, though no larger than the heading after it
		default:
			report.Fail(p.title.line, `%q has no Steps or Expected, so it would not run as a scenario; add them, or call the heading "Notes"`, plain(p.title.text))
		}
	}
	o.endSuite()
	return o.plans
}

func startsWithList(blocks []block) bool {
	return len(blocks) > 0 && blocks[0].kind == item && blocks[0].label.topic == ""
}

func (o *outline) leaveGroups(level int) {
	for len(o.groups) > 1 && o.groups[len(o.groups)-1].level >= level {
		o.groups = o.groups[:len(o.groups)-1]
	}
	if level > 0 && o.groups[0].level >= level {
		o.endSuite()
	}
}

func (o *outline) startGroup(p part) {
	if o.groups[0].title.line == 0 {
		o.startSuite(p, p.title.level)
		return
	}
	g := group{body: &body{report: o.report}, title: p.title, level: p.title.level}
	g.read(p.body)
	o.groups = append(o.groups, g)
}

// startSuite keeps the settings above the title if no scenario has used them.
func (o *outline) startSuite(p part, level int) {
	o.endSuite()
	suite := &o.groups[0]
	suite.title, suite.level, suite.marked = p.title, level, p.marker.kind == suiteMarker
	suite.readMarker(p.marker)
	suite.read(p.body)
}

func (o *outline) endSuite() {
	suite := o.groups[0]
	o.groups = []group{{body: &body{report: o.report}}}
	switch {
	case len(o.scenarios) > 0:
		o.plans = append(o.plans, Plan{
			File: o.report.File, Title: cmp.Or(titleText(suite.title), filepath.Base(o.report.File)), Line: max(suite.title.line, 1),
			URL: suite.url, Setup: suite.setup, Teardown: suite.teardown, Scenarios: o.scenarios,
		})
		o.scenarios = nil
	case suite.marked:
		o.report.Fail(suite.title.line, "the suite has no scenario; add one, or remove the suite")
	default:
		o.groups[0].body = suite.body
	}
}

func titleText(title block) string { return strings.TrimSuffix(plain(title.text), ":") }

func (o *outline) addScenario(p part) {
	own := &body{report: o.report, isScenario: true}
	blocks, afterwards := splitOffSuiteSections(p)
	own.readMarker(p.marker)
	own.read(blocks)
	own.splitOffOutcomes()

	s := Scenario{Title: titleText(p.title), Line: p.title.line, Priority: "normal", Steps: own.list(steps), Expected: own.list(expected)}
	if s.Title == "" {
		o.report.Fail(s.Line, "the scenario has no title; say in its heading what it checks")
	}
	var lines []string
	for i, g := range append(slices.Clip(o.groups), group{body: own}) {
		lines, s.Priority = append(lines, g.notes...), cmp.Or(g.priority, s.Priority)
		s.Repeatable = *cmp.Or(g.repeatable, &s.Repeatable)
		if i > 0 { // the suite's URL and hooks are the plan's
			s.URL, s.Setup, s.Teardown = cmp.Or(g.url, s.URL), slices.Concat(s.Setup, g.setup), slices.Concat(g.teardown, s.Teardown)
		}
	}
	s.Notes = strings.Join(lines, "\n")
	if len(s.Expected) == 0 {
		o.report.Warn(s.Line, `%q has no expected outcome, so its title is checked instead; add an "Expected" list`, s.Title)
		s.Expected = []string{s.Title}
	}
	o.scenarios = append(o.scenarios, s)

	if len(afterwards) > 0 {
		owner := o.groups[0]
		for _, g := range o.groups[1:] {
			if g.level < afterwards[0].level {
				owner = g
			}
		}
		if about := afterwards[0].label.topic; about != notes && about != teardown {
			o.report.Warn(afterwards[0].line, "%q comes after some of the scenarios that it may be meant for; move it above them", afterwards[0].label.name)
		}
		owner.read(afterwards)
	}
}

// splitOffSuiteSections ends a scenario at a section, such as a closing "Teardown", whose heading
// is as large as the scenario's title and larger than that of its lists.
func splitOffSuiteSections(p part) (own, afterwards []block) {
	list, _ := firstList(p.body)
	for i, b := range p.body {
		isLarge := b.kind == heading && b.level <= p.title.level && (list.kind != heading || b.level < list.level)
		if isLarge && list.line > 0 && b.line > list.line && b.label.topic != "" && !b.label.isList() {
			return p.body[:i], p.body[i:]
		}
	}
	return p.body, nil
}
