package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"

	"github.com/engine/engine/dsl"
)

// topic is what a section or a setting is about.
type topic string

const (
	steps        topic = "Steps"
	expected     topic = "Expected"
	requirements topic = "Requirements"
	notes        topic = "Notes"
	setup        topic = "Setup"
	teardown     topic = "Teardown"
	startURL     topic = "URL"
	priority     topic = "Priority"
	repeatable   topic = "Repeatable"
)

// topics maps each name, in lower case and without a final s, to its topic.
var topics = func() map[string]topic {
	byName := map[string]topic{}
	for about, names := range map[topic]string{
		steps: "step,test step,steps to reproduce,steps to follow,reproduction step,action,procedure,instruction",
		expected: "expected,expect,expectation,expected result,expected outcome,expected behavior,expected behaviour," + //nolint:misspell // both spellings
			"expected output,result,outcome,acceptance criteria,success criteria,assertion,verification",
		requirements: "requirement,prerequisite,pre requisite,precondition,pre condition,background,assumption",
		notes: "note,description,summary,overview,introduction,purpose,goal,objective,scope,out of scope,context,comment," +
			"test data,environment,reference,content,table of content,tag,postcondition,actual result",
		setup:    "setup,set up",
		teardown: "teardown,tear down,cleanup,clean up",
		startURL: "url,start url,starting url,base url",
		priority: "priority", repeatable: "repeatable",
	} {
		for name := range strings.SplitSeq(names, ",") {
			byName[name] = about
		}
	}
	return byName
}()

// label is the reading of a line as "Name" or "Name: value". Its topic is empty for an unknown name.
type label struct {
	topic       topic
	name, value string
	marked      bool // by a colon or by emphasis
}

func (l label) isList() bool { return l.topic == steps || l.topic == expected }

// isUnmistakable tells "Steps" and "Expected …" from their synonyms, which are also everyday words.
func (l label) isUnmistakable() bool {
	return l.topic == steps && l.value == "" && strings.EqualFold(l.name, "steps") ||
		l.topic == expected && strings.HasPrefix(strings.ToLower(l.name), "expect")
}

var (
	beforeName = regexp.MustCompile(`^[^\pL"'“` + "`" + `]+`)
	afterName  = regexp.MustCompile(`(?:\(s\)|[\s*_\p{So}\x{fe0f}])+$`)
)

func parseLabel(line string) label {
	const longestName = 60
	name, value, hasColon := strings.Cut(strings.Replace(strings.TrimSpace(line), "：", ":", 1), ":")
	if len(name) > longestName {
		return label{}
	}
	emphasis := name[:len(name)-len(strings.TrimLeft(name, "*_"))]
	if !strings.HasSuffix(strings.TrimSpace(name), emphasis) { // it closes after the colon, or at the end
		var closed bool
		if value, closed = strings.CutPrefix(value, emphasis); !closed {
			value = strings.TrimSuffix(value, emphasis)
		}
	}
	name = afterName.ReplaceAllString(beforeName.ReplaceAllString(name, ""), "")
	key := strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(name, "-", " "))), " ")
	return label{topics[strings.TrimSuffix(key, "s")], name, strings.TrimSpace(value), hasColon || emphasis != ""}
}

// labelOf is parseLabel, except where the name is more likely a word of a sentence or a title.
func labelOf(b block) label {
	found := parseLabel(b.text)
	isSetting := found.topic != notes && found.topic != requirements && !strings.Contains(found.value, " ")
	switch {
	case b.kind == heading && found.value != "" && !found.isList() && !isSetting,
		b.kind == item && !found.marked,
		b.wrapped && b.depth > 0 && !found.marked,
		b.wrapped && !found.marked && !found.isList() && startsLower(b.text):
		return label{}
	}
	return found
}

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return unicode.IsLower(first)
}

var usualNames = []string{
	"Steps", "Test steps", "Expected", "Expected results", "Expected outcomes", "Requirements", "Prerequisites", "Preconditions", "Teardown",
}

// misspelling returns the topic that an unknown name is within two letters of, and a sentence that says so.
func (l label) misspelling() (meant topic, advice string) {
	if l.topic != "" || l.name == "" {
		return "", ""
	}
	for _, usual := range usualNames {
		if strings.EqualFold(l.name[:1], usual[:1]) && levenshtein.Distance(strings.ToLower(l.name), strings.ToLower(usual), nil) <= 2 {
			return parseLabel(usual).topic, dsl.Suggest(l.name, slices.Values(usualNames))
		}
	}
	return "", ""
}
