package match

import (
	"regexp"
	"slices"
	"strings"
)

var quotation = regexp.MustCompile(`"([^"]+)"|“([^”]+)”|「([^」]+)」|«([^»]+)»|(?:^|\s)['‘]([^'’]+)['’](?:$|[\s.,!?])`)

// query is the text to look for.
type query struct {
	words  []string
	quoted []bool // for each word
	// terms are the words that must be found. The others only frame them: "click the … button".
	terms []term
	// literals are the texts that a name may equal to the letter: each quotation, and the whole.
	literals []string
	aPlace   bool
}

// term is a run of words that mean something else apart: "sign in", "order 12", "设置".
type term struct{ start, end int }

func parseQuery(text string) *query {
	q := &query{literals: []string{strings.TrimSpace(text)}}
	q.split(text)
	framing := make([]bool, len(q.words))
	for i := len(q.words) - 1; i >= 0; i-- {
		framing[i] = !q.quoted[i] && len(q.words) > 1 && q.frames(i, framing)
	}
	for i, word := range q.words {
		switch {
		case framing[i]:
			q.aPlace = q.aPlace || is(word, place)
		case i > 0 && !framing[i-1] && clings(q.words[i-1], word):
			q.terms[len(q.terms)-1].end++
		default:
			q.terms = append(q.terms, term{i, i + 1})
		}
	}
	return q
}

func (q *query) split(text string) {
	add := func(part string, quoted bool) {
		q.words = appendWords(q.words, part)
		q.quoted = append(q.quoted, slices.Repeat([]bool{quoted}, len(q.words)-len(q.quoted))...)
	}
	done := 0
	if strings.ContainsAny(text, `"“「«'‘`) {
		for _, found := range quotation.FindAllStringSubmatchIndex(text, -1) {
			add(text[done:found[0]], false)
			done = found[1]
			if len(q.words) == 1 && is(q.words[0], typing) && len(appendWords(nil, text[done:])) > 1 {
				q.words[0] = "click" // `type "milk" into Search` names the control as `click into Search` does
				continue
			}
			group := 2 + slices.IndexFunc(found[2:], func(offset int) bool { return offset >= 0 })
			q.literals = append(q.literals, text[found[group]:found[group+1]])
			add(text[found[group]:found[group+1]], true)
		}
	}
	add(text[done:], false)
}

// frames reports whether word i is only framing. That is known for the words after it.
func (q *query) frames(i int, framing []bool) bool {
	word, last := q.words[i], i == len(q.words)-1
	after := func(classes class) bool { return i > 0 && is(q.words[i-1], classes) }
	const noun = place | widget | role
	switch {
	case is(word, article):
		return !last && (word != "a" || i == 0 || after(command|connector|particle)) // not the "A" of "plan A"
	case is(word, connector):
		return !last
	case is(word, particle):
		return !last && (after(command|noun) || !framing[i+1] || is(q.words[i+1], article))
	case is(word, command):
		return i == 0 || i == 1 && q.words[0] == "please" || last && isUnspaced(firstRune(word))
	case is(word, noun):
		return last || framing[i+1] || q.quoted[i+1] || after(article) || isUnspaced(firstRune(word))
	}
	return false
}

func clings(before, word string) bool {
	return is(word, particle) || word == "out" || word == "up" || word == "off" || hasDigit(word) ||
		is(before, negation) || isUnspaced(firstRune(before)) && isUnspaced(firstRune(word))
}

// find reports whether the words hold a run of the query's words, and whether it is spelt the same.
func (q *query) find(t term, words []string) (found, exact bool) {
	wanted := q.words[t.start:t.end]
	for i := range words {
		if run := words[i:min(i+len(wanted), len(words))]; slices.Equal(run, wanted) {
			return true, true
		} else if slices.EqualFunc(run, wanted, alike) || len(wanted) == 2 && joins(words[i], wanted) || len(wanted) == 1 && joins(wanted[0], words[i:]) {
			found = true
		}
	}
	return found, false
}

// adds reports whether the words hold one of the classes that the query does not.
func (q *query) adds(words []string, classes class) bool {
	return slices.ContainsFunc(words, func(word string) bool { return is(word, classes) && !slices.Contains(q.words, word) })
}
