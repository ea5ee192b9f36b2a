package match

import (
	"slices"
	"strings"

	"github.com/engine/engine/gate"
)

// label is an option read as "role Name (context)". Role and context may be missing.
type label struct{ role, name, context string }

func parseLabel(text string) label {
	l := label{name: strings.TrimSpace(text)}
	if open := strings.Index(l.name, " ("); open >= 0 && strings.HasSuffix(l.name, ")") {
		l.name, l.context = strings.TrimSpace(l.name[:open]), l.name[open:]
	}
	if first, rest, ok := strings.Cut(l.name, " "); ok && is(first, role) {
		l.role, l.name = first, strings.TrimSpace(rest)
	}
	return l
}

// merit breaks a tie between options that are named by the same words. Later merits weigh more.
type merit uint8

const (
	wholeContext merit = 1 << iota
	sameRole
	sameLetters // case and punctuation too
	sameSpelling
)

// candidate is an option whose whole name is in the query.
type candidate struct {
	index      int
	start, end int // the name's place in the query
	merits     merit
	// beyond is a term after the name that the option does not account for, or nil.
	beyond *term
}

// choose picks the option that the query names, if it stands apart from every other.
func (q *query) choose(options []string) gate.Pick {
	var candidates []candidate
	name := make([]string, 0, 16)
	for i, option := range options {
		l := parseLabel(option)
		name = appendWords(name[:0], l.name)
		for start := range q.words {
			if c, ok := q.consider(l, name, start); ok {
				c.index = i
				candidates = append(candidates, c)
				break
			}
		}
	}
	if len(candidates) == 0 {
		return undecided
	}
	best := candidates[0]
	for _, c := range candidates {
		if c.beats(best) {
			best = c
		}
	}
	switch {
	case slices.ContainsFunc(candidates, func(c candidate) bool { return c.index != best.index && !best.beats(c) }):
		return undecided
	case best.beyond != nil && q.namesAny(*best.beyond, options):
		return undecided
	case best.beyond != nil:
		return gate.Pick{Index: best.index, Probability: leadsTowardIt}
	case best.merits&sameSpelling == 0:
		return gate.Pick{Index: best.index, Probability: nearSpelling}
	}
	return gate.Pick{Index: best.index, Probability: sameWords}
}

func (c candidate) beats(rival candidate) bool {
	switch {
	case (c.beyond == nil) != (rival.beyond == nil):
		return c.beyond == nil
	case c.start == rival.start && c.end == rival.end:
		return c.merits > rival.merits
	}
	return c.start <= rival.start && c.end >= rival.end
}

func (q *query) namesAny(t term, options []string) bool {
	return slices.ContainsFunc(options, func(option string) bool {
		found, _ := q.find(t, appendWords(nil, parseLabel(option).name))
		return found
	})
}

// consider tests an option whose name would begin at the query's word start.
func (q *query) consider(l label, name []string, start int) (candidate, bool) {
	end, exact := q.spell(name, start)
	if end == start {
		return candidate{}, false
	}
	c := candidate{start: start, end: end}
	if exact {
		c.merits |= sameSpelling
	}
	if slices.Contains(q.literals, l.name) {
		c.merits |= sameLetters
	}
	ok := q.fitsRole(&c, l.role) && q.accountFor(&c, appendWords(nil, l.context))
	return c, ok
}

// spell follows a name through the query and returns where it ends, or start if the name is not there.
func (q *query) spell(name []string, start int) (end int, exact bool) {
	end, exact = start, true
	for len(name) > 0 {
		rest := q.words[end:]
		loose := len(rest) > 0 && !q.quoted[end]
		switch {
		case len(rest) > 0 && rest[0] == name[0]:
			name, end = name[1:], end+1
			continue
		case loose && alike(rest[0], name[0]):
			name, end = name[1:], end+1
		case loose && joins(rest[0], name):
			name, end = name[2:], end+1
		case loose && joins(name[0], rest):
			name, end = name[1:], end+2
		case (end > start || len(name) > 1) && isOrnament(name[0]) && (name[0] != "a" || end == start || len(name) > 1):
			name = name[1:]
		case loose && end > start && is(rest[0], article):
			end++
		default:
			return start, false
		}
		exact = false
	}
	return end, exact
}

// fitsRole is false when the query asks for another kind of control.
func (q *query) fitsRole(c *candidate, optionRole string) bool {
	for i, word := range q.words {
		if optionRole == "" || c.start <= i && i < c.end || !is(word, role) {
			continue
		}
		if vocabulary[word] != vocabulary[optionRole] {
			return false
		}
		if word == optionRole {
			c.merits |= sameRole
		}
	}
	return true
}

// accountFor checks that each term is in the option's name or its context.
// Negations and deeds count only in the name, as a context is often a whole row's text.
// In the description of a page, one last word may be left: "Explore" leads toward "the explore repositories page".
func (q *query) accountFor(c *candidate, context []string) bool {
	named, fromContext := false, 0
	for i, t := range q.terms {
		words := q.words[t.start:t.end]
		if c.start <= t.start && t.end <= c.end {
			named = true
			continue
		}
		if slices.ContainsFunc(words, func(word string) bool { return is(word, negation|deed) }) {
			return false
		}
		if c.start <= t.start && t.start < c.end { // "Delete 12" may name "Delete (Order 12)"
			if !hasDigit(q.words[c.end]) {
				return false
			}
			named, t.start = true, c.end
		}
		if found, _ := q.find(t, context); found {
			fromContext += t.end - t.start
			continue
		}
		if !q.aPlace || i < len(q.terms)-1 || t.start != c.end || len(words) > 1 || hasDigit(words[0]) || q.quoted[t.start] {
			return false
		}
		c.beyond = &q.terms[i]
	}
	if fromContext > 0 && fromContext == len(context) {
		c.merits |= wholeContext
	}
	return named && (fromContext == 0 || !q.adds(context, negation))
}
