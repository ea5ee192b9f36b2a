package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// stateOf gives what every host takes: a string, object or array that is not empty.
func stateOf(state json.RawMessage) ([]byte, error) {
	var compact bytes.Buffer
	if len(bytes.TrimSpace(state)) > 0 {
		if err := json.Compact(&compact, state); err != nil {
			return nil, err
		}
	}
	switch text := compact.String(); {
	case slices.Contains([]string{"", "null", `""`, "{}", "[]"}, text):
		return []byte(`"(no state)"`), nil
	case !strings.ContainsAny(text[:1], `"{[`):
		return []byte(`"` + text + `"`), nil
	}
	return compact.Bytes(), nil
}

// Object is a JSON object that keeps its order, which a map would lose and which sways a model.
// It may stand at the top of a request, or in another Object.
type Object []Member

// Member is a part of an Object. Its key must need no escaping.
type Member struct {
	Key   string
	Value any
}

// marshal leaves <, > and & unescaped, since they count toward a host's size limit.
func marshal(value any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := write(&body, encoder, value)
	return body.Bytes(), err
}

func write(to *bytes.Buffer, encoder *json.Encoder, value any) error {
	members, ok := value.(Object)
	if !ok {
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
		to.WriteString(`"` + m.Key + `":`)
		if err := write(to, encoder, m.Value); err != nil {
			return err
		}
	}
	to.WriteByte('}')
	return nil
}
