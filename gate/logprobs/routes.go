package logprobs

import (
	"errors"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/internal/wire"
	"github.com/engine/engine/internal/modelhttp"
)

// errIsOllama discards an answer from Ollama's OpenAI-compatible route, which cuts a long prompt and does not say so.
var errIsOllama = &gate.Failure{Err: errors.New("the host is Ollama")}

func codec(encode func(string, []byte, []wire.Question) any, decode func([]byte, []wire.Question) (gate.Reply, error)) wire.Codec {
	return wire.Codec{
		Route:  "the base of an OpenAI-compatible API",
		Limits: gate.Limits{MaxOptions: MaxOptions, MaxQuestions: 1, MaxBytes: 64 << 10},
		Encode: encode, Decode: decode,
	}
}

func request(model string, state []byte, q wire.Question) map[string]any {
	return map[string]any{"model": model, "messages": messages(state, q), "logprobs": true, "top_logprobs": MaxOptions, "stream": false}
}

// encodeCompletion sets the temperature to 1, as some hosts give the probabilities after applying it.
func (d Dialect) encodeCompletion(model string, state []byte, questions []wire.Question) any {
	body := request(model, state, questions[0])
	body["temperature"] = 1
	if modelhttp.IsReasoningModel(model) {
		body["max_completion_tokens"], body["reasoning_effort"] = 1, "none"
	} else {
		body["max_tokens"] = 1
	}
	if d == OpenRouter {
		body["provider"] = map[string]bool{"require_parameters": true} // or it may pick an endpoint that drops logprobs
		body["transforms"] = []string{}                                // or it may drop the middle of a long prompt
	}
	return body
}

func decodeCompletion(body []byte, questions []wire.Question) (reply gate.Reply, err error) {
	var r struct {
		Model       string `json:"model"`
		Fingerprint string `json:"system_fingerprint"`
		Choices     []struct {
			Message  *message `json:"message"`
			Logprobs struct {
				Content []position `json:"content"`
			} `json:"logprobs"`
		} `json:"choices"`
		Usage struct {
			PromptTokens int  `json:"prompt_tokens"`
			Truncated    bool `json:"truncated"`
		} `json:"usage"`
		Truncated bool `json:"truncated"`
	}
	if err := wire.Unmarshal(body, &r); err != nil {
		return reply, err
	}
	reply.Version, reply.Tokens = r.Model, r.Usage.PromptTokens
	switch {
	case r.Fingerprint == "fp_ollama":
		return reply, errIsOllama
	case r.Truncated || r.Usage.Truncated:
		return reply, wire.ErrStateCut
	case len(r.Choices) == 0:
		return reply, wire.NoAnswers(body)
	}
	reply.Picks, err = pickFrom(r.Choices[0].Message, r.Choices[0].Logprobs.Content, questions[0])
	return reply, err
}

// encodeOllama asks for an error in place of a cut prompt, which only Ollama's own route allows.
func encodeOllama(model string, state []byte, questions []wire.Question) any {
	body := request(model, state, questions[0])
	body["truncate"], body["think"], body["options"] = false, false, map[string]int{"num_predict": 1}
	return body
}

func decodeOllama(body []byte, questions []wire.Question) (reply gate.Reply, err error) {
	var r struct {
		Model        string     `json:"model"`
		Message      *message   `json:"message"`
		Logprobs     []position `json:"logprobs"`
		PromptTokens int        `json:"prompt_eval_count"`
	}
	if err := wire.Unmarshal(body, &r); err != nil {
		return reply, err
	}
	reply.Version, reply.Tokens = r.Model, r.PromptTokens
	reply.Picks, err = pickFrom(r.Message, r.Logprobs, questions[0])
	return reply, err
}
