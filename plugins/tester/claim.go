package tester

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/engine/engine/plugins/sdk/qa"
)

// claim is what can be told of an expected outcome from its words. The word
// lists are English. In another language no list matches, so no rule is relaxed.
type claim struct {
	text, instructions string
	quoted             []string

	aboutMessage bool // a message may be its evidence
	aboutPlace   bool // so may a URL, title or heading
	aboutField   bool // so may a field's unsaved value
	lasting      bool // its evidence must survive a new load
	unchanged    bool // its evidence may have held all along
	negative     bool // so may evidence of absence
	onlyLooks    bool // the scenario changes nothing, so the same goes for it
	needsInput   bool // the scenario is about a change
}

// vocabulary finds any of some words.
type vocabulary struct{ pattern string }

func (v vocabulary) in(text string) bool {
	return regexp.MustCompile(`\b(?:` + v.pattern + `)\b`).MatchString(strings.ToLower(text))
}

var (
	messaging  = vocabulary{`messages?|notices?|notifications?|toasts?|alerts?|errors?|warn\w*|confirmation|banner|told|tells|says|thank\w*|refused|rejected`}
	placing    = vocabulary{`title\w*|url|address bar|heading|redirect\w*|lands?|taken to|navigat\w+|opens?|(?:page|form|screen|dashboard)(?: \w+)? (?:is )?(?:shown|displayed|opened|visible|loads|appears)|(?:is|stays|remains) (?:on|at) the`}
	fielding   = vocabulary{`fields?|inputs?|box|dropdown|selected`}
	persisting = vocabulary{`saved|stored|persist\w*|reload\w*|refresh\w*`}
	staying    = vocabulary{`still|remains?|stays?|unchanged|keeps?|kept`}
	negating   = vocabulary{`no|not|never|none|nothing|cannot|\w+n['’]t|disabled`}
	ceasing    = vocabulary{`no longer|any ?more`}
	showing    = vocabulary{`shows?|lists?|displays?|offers?|contains?|has|have|sees?|views?|reads?|visible|shown|listed|displayed`}
	changing   = vocabulary{`(?:add|creat|sav|delet|remov|chang|updat|edit|renam|submit|upload|appl|plac|enter|typ|fill|bu|pa|search|send)(?:e|es|s|ed|ted|ing|y|ys|ies|ied)?`}
	acting     = vocabulary{`click\w*|press\w*|select\w*|choos\w+|sign\w*|log\w* (?:in|out)|open\w*|go(?:es)?|follow\w*|after|when`}
	confirming = vocabulary{`confirm\w*|accept\w*`}

	filler     = strings.Fields("the and are was were has have had with that this from for into its page shows shown show")
	numerals   = strings.Fields("zero one two three four five six seven eight nine ten")
	quotations = regexp.MustCompile(`"([^"]+)"|“([^”]+)”|„([^“]+)“|«([^»]+)»|「([^」]+)」|\B'([^']+)'\B`)
	// Scripts written without spaces give one token a character.
	tokens = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{Latin}\p{Cyrillic}\p{Greek}\pN]+(?:[.,@_-][\p{Latin}\pN]+)*|[\pL\pM]+`)
)

func readClaim(outcome string, scenario qa.Scenario) claim {
	c := claim{text: outcome, instructions: scenario.Instructions()}
	for _, groups := range quotations.FindAllStringSubmatch(outcome, -1) {
		c.quoted = append(c.quoted, strings.Join(groups[1:], ""))
	}
	own := quotations.ReplaceAllString(outcome, "")
	c.aboutMessage, c.aboutPlace, c.aboutField = messaging.in(own), placing.in(own), fielding.in(own)
	c.lasting, c.unchanged, c.negative = persisting.in(own) && !c.aboutMessage, staying.in(own), negating.in(own) && !ceasing.in(own)
	asks := quotations.ReplaceAllString(c.instructions, "")
	c.onlyLooks = showing.in(scenario.Title) && !changing.in(asks+" "+own) && !acting.in(asks)
	c.needsInput = changing.in(quotations.ReplaceAllString(scenario.Title, "")) && !c.aboutPlace && !c.negative && !showing.in(scenario.Title)
	return c
}

func words(text string) []string { return tokens.FindAllString(strings.ToLower(text), -1) }

// contains ignores case and spacing, as assertions do.
func contains(text, part string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(strings.ToLower(s)), " ") }
	return strings.Contains(squeeze(text), squeeze(part))
}

func isValue(word string) bool { return strings.ContainsAny(word, "0123456789@") }

// alike takes values as equal but for empty decimals, and other words as equal but for their endings.
func alike(a, b string) bool {
	if n := slices.Index(numerals, a); n >= 0 && b == strconv.Itoa(n) {
		return true
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	if isValue(a) || isValue(b) {
		rest, ok := strings.CutPrefix(b, a)
		return ok && slices.Contains([]string{"", ".0", ".00", ",00"}, rest)
	}
	stem := []rune(a)
	if len(stem) < 3 {
		return a == b && stem[0] > unicode.MaxLatin1
	}
	return strings.HasPrefix(b, string(stem[:min(len(stem), 5)]))
}

func mentions(asserted []string, word string) bool {
	return slices.ContainsFunc(asserted, func(other string) bool { return alike(word, other) })
}

// relatesTo reports whether an assertion's text shares a word with the outcome.
// "An error is shown" cannot name the message, so there the scenario's words count too.
func (c claim) relatesTo(operands string, isMessage bool) bool {
	text, asserted := c.text, words(operands)
	if isMessage && c.aboutMessage {
		text += " " + c.instructions
	}
	return slices.ContainsFunc(c.quoted, func(quoted string) bool { return contains(operands, quoted) }) ||
		slices.ContainsFunc(words(text), func(word string) bool { return !slices.Contains(filler, word) && mentions(asserted, word) })
}

// unasserted returns something that the outcome spells out and the assertions lack:
// a quoted text, a number or an address or, if it has none of those, all of its names. It is empty if there is nothing.
func (c claim) unasserted(operands string) string {
	for _, quoted := range c.quoted {
		if !contains(operands, quoted) {
			return quoted
		}
	}
	asserted := words(operands)
	var names []string
	specific := len(c.quoted) > 0
	for i, token := range tokens.FindAllString(quotations.ReplaceAllString(c.text, "x"), -1) {
		switch word := strings.ToLower(token); {
		case isValue(word) && !mentions(asserted, word):
			return token
		case isValue(word):
			specific = true
		case i > 0 && len(token) > 2 && unicode.IsUpper([]rune(token)[0]) && token != "URL":
			names = append(names, token)
		}
	}
	if specific || len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return mentions(asserted, strings.ToLower(name)) }) {
		return ""
	}
	return names[0]
}

func (c claim) quotesMostOf(message string) bool {
	return slices.ContainsFunc(c.quoted, func(quoted string) bool { return contains(message, quoted) && 3*len(quoted) >= 2*len(message) })
}
