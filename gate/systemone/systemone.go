// Package systemone asks decision models over the System One protocol, which
// TypeSafe, OpenRouter, Vercel, Cloudflare, Perplexity, Ollama, llama.cpp and others serve.
package systemone

import (
	"cmp"
	"encoding/json"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/internal/wire"
	"github.com/engine/engine/internal/modelhttp"
)

const statement = "noul"

// Config names a model on a host. Its URL is the whole route, such as https://api.typesafe.ai/v1/systemone.
type Config = modelhttp.Host

// New makes a provider. It sends nothing until it is asked.
// Its default limits are Ollama's, which are safe on other hosts too.
func New(config Config) gate.Provider {
	return wire.Provider{Host: config, Codec: wire.Codec{
		Route:  "a System One route and the model a decision model",
		Limits: gate.Limits{MaxOptions: 26, MaxQuestions: 64, MaxBytes: 64 << 10},
		Encode: encode, Decode: decode,
	}}
}

func encode(model string, state []byte, questions []wire.Question) any {
	all := make(wire.Object, len(questions))
	for i, q := range questions {
		all[i] = wire.Member{Key: q.Name, Value: encodeQuestion(q)}
	}
	return wire.Object{{Key: "model", Value: model}, {Key: "state", Value: json.RawMessage(state)}, {Key: "questions", Value: all}}
}

func encodeQuestion(q wire.Question) wire.Object {
	instructions := wire.Member{Key: "instructions", Value: q.Instructions}
	if q.Options == nil {
		return wire.Object{{Key: "type", Value: statement}, instructions}
	}
	criteria := make(wire.Object, len(q.Options))
	for i, option := range q.Options {
		criteria[i] = wire.Member{Key: option.Key, Value: option.Label}
	}
	return wire.Object{{Key: "type", Value: wire.Choice}, instructions, {Key: "criteria", Value: criteria}}
}

// envelope is a reply, which some hosts wrap in "data" or "result", or in both.
type envelope struct {
	Model   string            `json:"model"`
	Answers map[string]answer `json:"answers"`
	Usage   struct {
		InputTokens int  `json:"input_tokens"`
		Truncated   bool `json:"truncated"`
	} `json:"usage"`
	Data   *envelope `json:"data"`
	Result *envelope `json:"result"`
}

type answer struct {
	Type          string              `json:"type"`
	Yes           *float64            `json:"noul"`
	Choice        string              `json:"choice"`
	Probabilities map[string]*float64 `json:"probabilities"`
}

func decode(body []byte, questions []wire.Question) (reply gate.Reply, err error) {
	inner := new(envelope)
	if err := wire.Unmarshal(body, inner); err != nil {
		return reply, err
	}
	for inner != nil && inner.Answers == nil {
		inner = cmp.Or(inner.Result, inner.Data)
	}
	if inner == nil {
		return reply, wire.NoAnswers(body)
	}
	reply.Version, reply.Tokens = inner.Model, inner.Usage.InputTokens
	if inner.Usage.Truncated {
		return reply, wire.ErrStateCut
	}
	reply.Picks, err = wire.Picks(questions, statement, func(i int) wire.Answer { return wire.Answer(inner.Answers[questions[i].Name]) })
	return reply, err
}
