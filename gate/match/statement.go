package match

import (
	"regexp"

	"github.com/engine/engine/gate"
)

// partBreak separates the parts of a title, as in "Sign In - Gitea".
var partBreak = regexp.MustCompile(`[|\n·•]|\s[-–—/]\s|:\s`)

// confirm holds when the text has every term of the query, and nothing that
// turns them round: "Delete account" is not "the account page".
func (q *query) confirm(text string) gate.Pick {
	var parts [][]string
	for _, part := range partBreak.Split(text, -1) {
		words := appendWords(nil, part)
		if q.adds(words, negation) {
			return undecided
		}
		parts = append(parts, words)
	}
	grade := sameWords
	for _, t := range q.terms {
		var anywhere, exactly bool
		for _, words := range parts {
			found, exact := q.find(t, words)
			if found && q.adds(words, deed) {
				return undecided
			}
			anywhere, exactly = anywhere || found, exactly || exact
		}
		if !anywhere {
			return undecided
		}
		if !exactly {
			grade = nearSpelling
		}
	}
	return gate.Pick{Probability: grade}
}
