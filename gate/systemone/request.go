package systemone

import (
	"bytes"
	"cmp"
	"encoding/json"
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

// question is a gate's question with the names that it has on the wire.
type question struct {
	*gate.Question
	id   string
	keys []string // one an option
}

func name(questions []gate.Question) []question {
	named := make([]question, len(questions))
	taken := make(map[string]bool, len(questions))
	for i := range questions {
		stem := cmp.Or(strings.Trim(unsafeInID.ReplaceAllString(questions[i].ID, "_"), "_"), "question")
		stem = stem[:min(len(stem), longestID)]
		id := stem
		for n := i + 1; taken[strings.ToLower(id)]; n++ {
			id = stem + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(id)] = true
		named[i] = question{Question: &questions[i], id: id, keys: keysOf(questions[i].Options)}
	}
	return named
}

// keysOf uses the labels themselves when they are distinct plain words, as the
// model reads the keys too. Otherwise it numbers them, padded so that a host
// that sorts keys keeps the order.
func keysOf(labels []string) []string {
	plain := true
	for i, label := range labels {
		plain = plain && label != undecidedKey && plainWord.MatchString(label) && !slices.Contains(labels[:i], label)
	}
	if plain {
		return labels
	}
	keys, width := make([]string, len(labels)), len(strconv.Itoa(len(labels)))
	for i := range keys {
		keys[i] = fmt.Sprintf("o%0*d", width, i+1)
	}
	return keys
}

func encode(model string, state json.RawMessage, questions []question) ([]byte, error) {
	all := make(object, len(questions))
	for i, q := range questions {
		all[i] = member{q.id, q.wire()}
	}
	var body bytes.Buffer
	if err := write(&body, object{{"model", model}, {"state", stateOf(state)}, {"questions", all}}); err != nil {
		return nil, fmt.Errorf("the state is not JSON: %w", err)
	}
	return body.Bytes(), nil
}

func (q question) wire() object {
	instructions := member{"instructions", orElse(q.Text, q.id)}
	if !q.Choice {
		return object{{"type", "noul"}, instructions}
	}
	criteria := make(object, 0, len(q.keys)+1)
	for i, key := range q.keys {
		criteria = append(criteria, member{key, orElse(q.Options[i], "(no label)")})
	}
	return object{{"type", "choice"}, instructions, {"criteria", append(criteria, member{undecidedKey, undecidedLabel})}}
}

// orElse replaces blank text, which hosts refuse.
func orElse(text, other string) string { return cmp.Or(strings.TrimSpace(text), other) }

// stateOf gives what every host takes: a string, object or array that is not empty.
func stateOf(state json.RawMessage) any {
	switch text := string(bytes.TrimSpace(state)); {
	case slices.Contains([]string{"", "null", `""`, "{}", "[]"}, text):
		return "(no state)"
	case !strings.ContainsAny(text[:1], `"{[`):
		return text
	}
	return state
}

// object is a JSON object that keeps its order, which a map would lose and which sways a model.
type object []member

type member struct {
	key   string
	value any
}

// write leaves <, > and & unescaped, since they count toward a host's size limit.
func write(to *bytes.Buffer, value any) error {
	members, ok := value.(object)
	if !ok {
		encoder := json.NewEncoder(to)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			return err
		}
		to.Truncate(to.Len() - len("\n"))
		return nil
	}
	to.WriteByte('{')
	for i, m := range members {
		if i > 0 {
			to.WriteByte(',')
		}
		to.WriteString(`"` + m.key + `":`) // our keys need no escaping
		if err := write(to, m.value); err != nil {
			return err
		}
	}
	to.WriteByte('}')
	return nil
}
