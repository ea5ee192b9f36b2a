// Package logprobs makes a decision model of an ordinary chat model. It gives
// each option a one-token label, and reads the labels' probabilities at the first token of the reply.
package logprobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"unicode"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/internal/wire"
	"github.com/engine/engine/internal/modelhttp"
)

// MaxOptions counts "undecided". Hosts list no more tokens than this for one place.
const MaxOptions = 20

// Config names a model on a host. Its URL is the API's base, such as https://api.openai.com/v1.
type Config = modelhttp.Host

// Dialect names a host that needs more than the OpenAI-compatible request.
type Dialect int

// The dialects.
const (
	Plain Dialect = iota
	OpenRouter
	// Ollama is also recognised by its first reply, at the cost of that request.
	Ollama
)

type provider struct {
	compatible, ollama wire.Provider
	isOllama           atomic.Bool
}

// New makes a provider. It sends nothing until it is asked.
func New(config Config, dialect Dialect) gate.Provider {
	host := config.Chat()
	p := &provider{
		compatible: wire.Provider{Host: host, Codec: codec(dialect.encodeCompletion, decodeCompletion)},
		ollama:     wire.Provider{Host: host.Rerouted("/v1"+modelhttp.ChatRoute, "/api/chat"), Codec: codec(encodeOllama, decodeOllama)},
	}
	p.isOllama.Store(dialect == Ollama)
	return p
}

// Traits measures a request on the compatible route. Ollama's differs by a few bytes.
func (p *provider) Traits() gate.Traits {
	traits := p.compatible.Traits()
	traits.Capped = true
	return traits
}

func (p *provider) Ask(ctx context.Context, request gate.Request) (gate.Reply, error) {
	if len(request.Questions) != 1 || len(request.Questions[0].Options) >= MaxOptions && request.Questions[0].Choice {
		return gate.Reply{}, fmt.Errorf("logprobs takes one question at a time, with fewer than %d options; ask through a gate, which splits the rest", MaxOptions)
	}
	if p.isOllama.Load() {
		return p.ollama.Ask(ctx, request)
	}
	reply, err := p.compatible.Ask(ctx, request)
	switch {
	case errors.Is(err, errIsOllama):
		p.isOllama.Store(true)
		again, err := p.ollama.Ask(ctx, request)
		again.Requests, again.Tokens = again.Requests+reply.Requests, again.Tokens+reply.Tokens
		return again, err
	case err == nil && reply.Tokens > 0 && reply.Tokens < leastTokens(request.State):
		return reply, wire.ErrStateCut
	}
	return reply, err
}

// leastTokens counts words, since a token seldom spans a space. A host that read fewer has cut the prompt.
func leastTokens(state []byte) (words int) {
	for field := range bytes.FieldsSeq(state) {
		if bytes.ContainsFunc(field, unicode.IsLetter) {
			words++
		}
	}
	return words
}
