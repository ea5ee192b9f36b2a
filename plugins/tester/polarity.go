package tester

import (
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk/qa"
)

const (
	negations = `no|not|never|none|nothing|nobody|neither|nor|cannot|without|instead of|rather than|\w+n['’]t`
	// lacking are the words for what is gone or switched off.
	lacking = `gone|removed|deleted|hidden|absent|missing|empty|emptied|blank|cleared|closed|dismissed|archived|excluded|dropped|(?:filtered|left|signed|logged) out|` +
		`unchecked|unticked|off|disabled|collapsed|unselected|deselected|invalid|read-?only|locked|inactive|optional|gr[ae]yed`
)

var (
	negation = regexp.MustCompile(`\b(?:` + negations + `)\b(?: \w+)?`)
	// A lack counts where a clause states it: "the mug is removed", but not "the removed mug".
	lack = regexp.MustCompile(`(?:\b(?:is|are|was|were|be|been|gets?|becomes?|stays?|remains?|still|now|not|longer|as|turned|switched|\w+n['’]t) |\()(` + lacking + `)\b|\b(` + lacking + `)\W*$|\b((?:disappear|vanish)\w*|goes away|closes|leaves)\b`)
	// These only look like denials: "is not changed", "10% off", "order no. 5".
	seeming   = regexp.MustCompile(`[\d%] off\b|\bno\.? ?\d|\bnot only|(?:\bnot|n['’]t) (?:be |been )?(?:chang|modif|updat|affect|alter)\w*`)
	reporting = regexp.MustCompile(`\b(?:says?|tells?|told|states|explains|that)\b`)
	connector = regexp.MustCompile(`(?i)[,;.] | (?:and|but|while|whereas|because|so|after|when|(without|with no|instead of|rather than)) `)

	adverse  = vocabulary{negations + `|` + lacking + `|errors?|fail\w*|refused|rejected|denied|required|must|wrong|incorrect|unable|0|zero`}
	stating  = vocabulary{negations + `|is|are|was|were|gets?|becomes?|holds?|says?|opens?|closes|\w*appears?|vanish\w*|` + showing.pattern + `|` + staying.pattern}
	bounding = vocabulary{`twice|duplicat\w+|again|second|another|more|fewer|less|only`}
	voiding  = vocabulary{`empty|emptied|blank|cleared`}
	nought   = vocabulary{`0|zero`}
	toggling = vocabulary{`(?:un)?(?:checked|ticked|selected|pressed)|mixed`}
)

// clause is a statement of an outcome. Own is its text in lower case, without what it quotes.
type clause struct{ text, own string }

// clausesOf splits an outcome at its connectors. A part with no verb, as in "Milk and Bread are gone", stays with its neighbour.
func clausesOf(outcome string) (clauses []clause) {
	masked := quotations.ReplaceAllStringFunc(outcome, func(quoted string) string { return strings.Repeat("_", len(quoted)) })
	starts := []int{0}
	for _, at := range connector.FindAllStringSubmatchIndex(masked, -1) {
		next := at[1]
		if at[2] >= 0 { // it negates what follows
			next = at[2]
		}
		if at[2] >= 0 || stating.in(masked[starts[len(starts)-1]:at[0]]) && stating.in(masked[next:]) {
			starts = append(starts, next)
		}
	}
	for i, start := range starts {
		end := append(starts[i+1:len(starts):len(starts)], len(outcome))[0]
		clauses = append(clauses, clause{outcome[start:end], strings.ToLower(masked[start:end])})
	}
	return clauses
}

// denies reports whether words say that something is not there, or not so. A denial that the asserted text itself has does not count.
func denies(own, asserted string) (denial bool) {
	own = seeming.ReplaceAllString(own, "")
	found := negation.FindAllString(own, -1)
	for _, groups := range lack.FindAllStringSubmatch(own, -1) {
		found = append(found, strings.Join(groups[1:], ""))
	}
	for _, phrase := range found {
		denial = denial != (phraseAt(words(asserted), words(phrase)) < 0)
	}
	return denial
}

// phraseAt gives the index at which words follow one another in a text, or -1.
func phraseAt(text, phrase []string) int {
	for i := 0; i+len(phrase) <= len(text); i++ {
		if slices.Equal(text[i:i+len(phrase)], phrase) {
			return i
		}
	}
	return -1
}

// opposedBy reports whether a check says the opposite of each clause that it is about.
func (c claim) opposedBy(check qa.Check) bool {
	asserted, most, agrees := words(operands(check)), 0, false
	for _, part := range clausesOf(c.text) {
		shared := len(slices.DeleteFunc(words(part.text), func(word string) bool { return slices.Contains(filler, word) || !mentions(asserted, word) }))
		if shared > most {
			most, agrees = shared, false
		}
		agrees = agrees || shared == most && part.agreesWith(check)
	}
	return !agrees
}

func (c clause) agreesWith(check qa.Check) bool {
	named := check.Text + " " + check.Name
	denial := denies(c.own, named)
	switch {
	case check.IsAbsence():
		return denial || nought.in(c.own)
	case check.State != "":
		state := strings.ToLower(check.State)
		sameKind := !toggling.in(c.own) || toggling.in(state)
		return sameKind && (denies(state, "") == denial || state == "invalid" && adverse.in(c.own) && !negation.MatchString(c.own))
	case check.Value != nil && *check.Value == "":
		return denial
	case check.Value != nil:
		return !denies(c.own, *check.Value) || !voiding.in(c.own) && !contains(c.text, *check.Value)
	case !denial || check.Kind == qa.CheckCount && bounding.in(c.own):
		return true
	}
	// Something that is shown backs a denial only by putting it in other words, as "Your cart is empty" does.
	if messaging.in(c.own) && denies(reporting.Split(c.own, 2)[0], named) {
		return false // "No error is shown"
	}
	return adverse.in(named) && !slices.ContainsFunc(quotations.FindAllString(c.text, -1), func(quoted string) bool {
		return contains(quoted, check.Text+check.Name) || contains(named, strings.Trim(quoted, `"“”'`))
	})
}

// negates reports whether a text denies one of some words shortly after a negation that the outcome lacks.
func (c claim) negates(text string, among []string) bool {
	if negation.MatchString(strings.ToLower(c.text)) {
		return false
	}
	return slices.ContainsFunc(negated.FindAllStringSubmatch(strings.ToLower(text), -1), func(groups []string) bool {
		return !slices.Contains(filler, groups[1]) && mentions(among, groups[1]) && mentions(words(c.text), groups[1])
	})
}

var negated = regexp.MustCompile(`\b(?:not|never|cannot|\w+n['’]t|failed to|unable to) (?:(?:be|been|yet) )*(\pL+)`)
