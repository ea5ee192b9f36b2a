package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"
)

var (
	flowNames = regexp.MustCompile(`^[\pL_][\pL\pN_-]*(?:\s*,\s*[\pL_][\pL\pN_-]*)*$`)
	nothing   = regexp.MustCompile(`(?i)^(?:current page|none|n/a|-)?\.?$`)
	link      = regexp.MustCompile(`^\[[^\]]*\]\((\S+)\)$`)
	fullPath  = regexp.MustCompile(`^(?:/|#/|https?://)[^\s?]*(?:\?.*)?$`)
	shortPath = regexp.MustCompile(`^[a-z0-9.?$]\S*[^\s.:]$`)
)

// readMarker takes the settings in a marker's comment. Other tools keep their own there.
func (b *body) readMarker(marker block) {
	for i, line := range strings.Split(marker.text, "\n") {
		found := parseLabel(line)
		b.set(found.topic, found.value, marker.line+i)
	}
}

// set applies a setting, and reports whether the value was one.
func (b *body) set(about topic, written string, line int) bool {
	value := bare(written)
	switch {
	case about != startURL && about != priority && about != repeatable && about != setup && about != teardown:
		return false
	case nothing.MatchString(value):
	case about == priority:
		b.priority = strings.ToLower(value)
	case about == repeatable:
		yes := slices.Contains([]string{"yes", "true"}, strings.ToLower(value))
		if b.repeatable = &yes; !yes && !slices.Contains([]string{"no", "false"}, strings.ToLower(value)) {
			b.report.Warn(line, `%.80q counts as no; write "Repeatable: yes" or "Repeatable: no"`, value)
		}
	case about == startURL:
		b.setURL(value, line)
	case !flowNames.MatchString(value):
		b.report.Warn(line, "%.80q is not a flow's name, so nothing runs for it; write it as in \"%s: flow_name\"", value, about)
		return false
	default:
		hooks := &b.setup
		if about == teardown {
			hooks = &b.teardown
		}
		if !b.isScenario && len(b.setup)+len(b.teardown)+strings.Count(value, ",") >= maxSharedHooks {
			b.report.Fail(line, "a suite may name at most %d flows; call the others from one of them", maxSharedHooks)
			break
		}
		for flow := range strings.SplitSeq(value, ",") {
			*hooks = append(*hooks, Hook{Flow: strings.TrimSpace(flow), Line: line})
		}
	}
	return true
}

func (b *body) setURL(address string, line int) {
	if path, _, _ := strings.Cut(address, "?"); strings.ContainsAny(path, " \t") {
		b.report.Fail(line, `%.80q is not a start URL; write the address alone, as in "URL: /shop"`, address)
	} else if b.url != "" && b.url != address {
		b.report.Warn(line, "this start URL replaces %.80q; remove one of them", b.url)
	}
	b.url = address
}

// isBareURL reports whether a line of Requirements is the start URL, as Explorbot writes it.
func isBareURL(b block) bool {
	value := bare(b.text)
	return b.kind != code && (fullPath.MatchString(value) || nothing.MatchString(value) || b.kind == prose && !b.wrapped && shortPath.MatchString(value))
}

// bare takes the Markdown from around a value. Marks inside it, as in /a/_b_, are part of it.
func bare(value string) string {
	for _, marks := range [][2]string{{"**", "**"}, {"__", "__"}, {"*", "*"}, {"_", "_"}, {"`", "`"}, {`"`, `"`}, {"“", "”"}, {"'", "'"}, {"<", ">"}} {
		if inner, opens := strings.CutPrefix(value, marks[0]); opens && strings.HasSuffix(inner, marks[1]) {
			value = strings.TrimSuffix(inner, marks[1])
		}
	}
	return string(util.UnescapePunctuations([]byte(link.ReplaceAllString(value, "$1"))))
}
