package modeltest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// DecisionRequest is a System One request, with questions and options in the order of the wire.
type DecisionRequest struct {
	Model     string
	State     json.RawMessage
	Questions []Question
	Header    http.Header
	Body      []byte
}

// Question is a statement or, with options, a choice.
type Question struct {
	ID, Text string
	Options  []Option // "undecided" is among them
}

// Option is a choice's key and its description.
type Option struct{ Key, Label string }

// TypeSafe starts a host that takes 255 options, and fails as TypeSafe does.
func TypeSafe(account Account, script Script[DecisionRequest]) *Server[DecisionRequest] {
	refuse := func(status int, detail any) Response { return JSON(status, object{"detail": detail}) }
	return serve("/v1/systemone", "", parseDecision, func(r DecisionRequest) Response {
		switch {
		case account.wrongKey(r.Header):
			return refuse(http.StatusUnauthorized, object{"error_type": "authentication_error", "message": "Cannot authenticate with the server. Please check your API key and try again."})
		case account.wrongModel(r.Model):
			return refuse(http.StatusBadRequest, object{"error_type": "api_usage_error", "message": "Unknown model: " + r.Model})
		case len(r.State) == 0 || !bytes.ContainsAny(r.State[:1], `"{[`):
			return refuse(http.StatusUnprocessableEntity, []object{{"loc": []string{"body", "state"}, "msg": "Field required", "type": "missing"}})
		case slices.ContainsFunc(r.Questions, func(q Question) bool { return len(q.Options) > 255 }):
			return refuse(http.StatusBadRequest, "Too many choices. Must have at most 255 choices.")
		}
		return script(r)
	})
}

// Ollama starts a host that takes 26 options, 64 questions and 64 KiB, and fails as Ollama does. It has no key.
func Ollama(account Account, script Script[DecisionRequest]) *Server[DecisionRequest] {
	refuse := func(status int, format string, args ...any) Response {
		return JSON(status, object{"error": fmt.Sprintf(format, args...)})
	}
	return serve("/v1/systemone", "", parseDecision, func(r DecisionRequest) Response {
		switch {
		case account.wrongModel(r.Model):
			return refuse(http.StatusNotFound, "model '%s' not found", r.Model)
		case len(r.Body) > 64<<10:
			return refuse(http.StatusRequestEntityTooLarge, "text and schema must not exceed 64 KiB")
		case slices.Contains([]string{"", "null", `""`}, string(r.State)):
			return refuse(http.StatusBadRequest, "state must not be empty")
		case len(r.Questions) < 1 || len(r.Questions) > 64:
			return refuse(http.StatusBadRequest, "questions must contain 1–64 fields")
		}
		for _, q := range r.Questions {
			if len(q.Options) == 1 || len(q.Options) > 26 {
				return refuse(http.StatusBadRequest, "question %q: criteria must contain 2–26 candidates", q.ID)
			}
		}
		return script(r)
	})
}

func parseDecision(header http.Header, body []byte) (DecisionRequest, error) {
	var wire struct {
		Model     string
		State     json.RawMessage
		Questions ordered[struct {
			Type, Instructions string
			Criteria           ordered[string]
		}]
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return DecisionRequest{}, err
	}
	request := DecisionRequest{Model: wire.Model, State: wire.State, Header: header, Body: body}
	for _, entry := range wire.Questions {
		question := Question{ID: entry.key, Text: entry.value.Instructions}
		for _, option := range entry.value.Criteria {
			question.Options = append(question.Options, Option{Key: option.key, Label: option.value})
		}
		if kind := entry.value.Type; question.Text == "" || kind != "noul" && (kind != "choice" || question.Options == nil) {
			return request, fmt.Errorf("question %q must be a noul or a choice with criteria, and have instructions", question.ID)
		}
		request.Questions = append(request.Questions, question)
	}
	return request, nil
}

// ordered is a JSON object with its order kept. Its keys must be distinct and not blank.
type ordered[T any] []entry[T]

type entry[T any] struct {
	key   string
	value T
}

func (o *ordered[T]) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errors.New("questions and criteria must be objects")
	}
	seen := map[string]bool{"": true}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		next := entry[T]{key: fmt.Sprint(key)}
		folded := strings.ToLower(strings.TrimSpace(next.key))
		if seen[folded] {
			return fmt.Errorf("the key %q is blank or repeated", next.key)
		}
		if err := decoder.Decode(&next.value); err != nil {
			return err
		}
		seen[folded], *o = true, append(*o, next)
	}
	return nil
}
