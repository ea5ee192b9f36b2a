// Package openai asks decision models over OpenAI's Decisions protocol.
package openai

import (
	"encoding/json"
	"slices"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/internal/wire"
	"github.com/engine/engine/internal/modelhttp"
)

const statement = "predicate"

// Config names a model on a host. Its URL is the whole route, such as https://api.openai.com/v1/decisions.
type Config = modelhttp.Host

// New makes a provider with OpenAI's limits. It sends nothing until it is asked.
func New(config Config) gate.Provider {
	return wire.Provider{Host: config, Codec: wire.Codec{
		Route:  "a route of OpenAI's Decisions protocol",
		Limits: gate.Limits{MaxOptions: 255, MaxQuestions: 400, MaxBytes: 2 << 20},
		Encode: encode, Decode: decode,
	}}
}

type request struct {
	Model     string     `json:"model"`
	Input     string     `json:"input"`
	Questions []question `json:"questions"`
}

type question struct {
	Type         string   `json:"type"`
	Name         string   `json:"name"`
	Instructions string   `json:"instructions"`
	Choices      []choice `json:"choices,omitempty"`
}

type choice struct {
	Key   string `json:"value"`
	Label string `json:"description"`
}

func encode(model string, state []byte, questions []wire.Question) any {
	body := request{Model: model, Questions: make([]question, len(questions))}
	if json.Unmarshal(state, &body.Input) != nil {
		body.Input = string(state) // the protocol takes an object only as text
	}
	for i, q := range questions {
		encoded := question{Type: statement, Name: q.Name, Instructions: q.Instructions}
		for _, option := range q.Options {
			encoded.Type, encoded.Choices = wire.Choice, append(encoded.Choices, choice(option))
		}
		body.Questions[i] = encoded
	}
	return body
}

type response struct {
	Model   string   `json:"model"`
	Answers []answer `json:"answers"`
	Usage   struct {
		InputTokens int `json:"input_tokens"`
	} `json:"usage"`
}

type answer struct {
	Type          string   `json:"type"`
	Name          string   `json:"name"`
	Probability   *float64 `json:"probability"`
	Choice        string   `json:"choice"`
	Probabilities []struct {
		Value       any      `json:"value"` // a number in a score
		Probability *float64 `json:"probability"`
	} `json:"probabilities"`
}

func decode(body []byte, questions []wire.Question) (reply gate.Reply, err error) {
	var r response
	if err := wire.Unmarshal(body, &r); err != nil {
		return reply, err
	}
	if r.Answers == nil {
		return reply, wire.NoAnswers(body)
	}
	reply.Version, reply.Tokens = r.Model, r.Usage.InputTokens
	reply.Picks, err = wire.Picks(questions, statement, func(i int) wire.Answer {
		at := slices.IndexFunc(r.Answers, func(a answer) bool { return a.Name == questions[i].Name })
		if at < 0 {
			return wire.Answer{}
		}
		return r.Answers[at].keyed()
	})
	return reply, err
}

// keyed gives no probability to an option that is listed twice.
func (a answer) keyed() wire.Answer {
	probabilities := make(map[string]*float64, len(a.Probabilities))
	for _, entry := range a.Probabilities {
		key, _ := entry.Value.(string)
		if _, twice := probabilities[key]; twice {
			entry.Probability = nil
		}
		probabilities[key] = entry.Probability
	}
	return wire.Answer{Type: a.Type, Yes: a.Probability, Choice: a.Choice, Probabilities: probabilities}
}
