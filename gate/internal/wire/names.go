package wire

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/gate"
)

const (
	undecidedKey   = "undecided"
	undecidedLabel = "None of the other options fits, or the state does not settle the question."
	longestID      = 90 // hosts take 100, which leaves room for a suffix
)

var (
	unsafeInID = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	plainWord  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
)

// Question is a gate's question in a form that every host takes. No text in it is blank.
type Question struct {
	ID           string // the gate's, for messages
	Name         string // the host's
	Instructions string
	// Options is nil for a statement. The last one is "undecided".
	Options []Option
}

// Option has a key that is unique in its question.
type Option struct{ Key, Label string }

func name(questions []gate.Question) []Question {
	named := make([]Question, len(questions))
	taken := make(map[string]bool, len(questions))
	for i, question := range questions {
		stem := cmp.Or(strings.Trim(unsafeInID.ReplaceAllString(question.ID, "_"), "_"), "question")
		stem = stem[:min(len(stem), longestID)]
		id := stem
		for n := i + 1; taken[strings.ToLower(id)]; n++ {
			id = stem + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(id)] = true
		named[i] = Question{ID: question.ID, Name: id, Instructions: orElse(question.Text, id)}
		if question.Choice {
			named[i].Options = optionsOf(question.Options)
		}
	}
	return named
}

// optionsOf uses the labels as keys when they are distinct plain words, as the
// model reads the keys too. Otherwise it numbers them, padded so that a host
// that sorts keys keeps the order.
func optionsOf(labels []string) []Option {
	plain := true
	for i, label := range labels {
		plain = plain && label != undecidedKey && plainWord.MatchString(label) && !slices.Contains(labels[:i], label)
	}
	options, width := make([]Option, len(labels), len(labels)+1), len(strconv.Itoa(len(labels)))
	for i, label := range labels {
		options[i] = Option{Key: label, Label: orElse(label, "(no label)")}
		if !plain {
			options[i].Key = fmt.Sprintf("o%0*d", width, i+1)
		}
	}
	return append(options, Option{undecidedKey, undecidedLabel})
}

func orElse(text, other string) string { return cmp.Or(strings.TrimSpace(text), other) }
