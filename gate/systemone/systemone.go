// Package systemone asks decision models over the System One protocol, which
// TypeSafe, OpenRouter, Perplexity, Ollama, llama.cpp and others serve.
package systemone

import (
	"context"
	"errors"
	"fmt"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modelhttp"
)

// Config names a model on a host.
type Config struct {
	URL    string // the whole route, such as https://api.typesafe.ai/v1/systemone
	Model  string
	APIKey string // empty for a host that needs none
	KeyEnv string // the variable that holds the key, for messages
}

type provider struct{ host modelhttp.Host }

// New makes a provider. It sends nothing until it is asked.
func New(config Config) gate.Provider { return provider{modelhttp.Host(config)} }

// Traits gives Ollama's limits, which are safe on other hosts too.
func (provider) Traits() gate.Traits {
	return gate.Traits{Limits: gate.Limits{MaxOptions: 26, MaxQuestions: 64}}
}

func (p provider) Ask(ctx context.Context, request gate.Request) (gate.Reply, error) {
	questions := name(request.Questions)
	body, err := encode(p.host.Model, request.State, questions)
	if err != nil {
		return gate.Reply{}, &gate.Failure{Fault: gate.FaultOfRequest, Err: err}
	}
	body, attempts, err := p.host.Post(ctx, body)
	if err != nil {
		return gate.Reply{Requests: attempts}, &gate.Failure{Fault: faultOf(err), Err: err}
	}
	reply, err := decode(body, questions)
	reply.Requests, reply.Version = attempts, p.host.Excerpt(reply.Version)
	if err != nil {
		return reply, fmt.Errorf("the reply is unusable: %s; check that the url is a System One route and the model a decision model", p.host.Excerpt(err.Error()))
	}
	return reply, nil
}

func faultOf(err error) gate.Fault {
	failure, ok := errors.AsType[*modelhttp.Error](err)
	switch {
	case ok && failure.Cause == modelhttp.Setup:
		return gate.FaultOfSetup
	case ok && failure.Cause == modelhttp.Content:
		return gate.FaultOfRequest
	}
	return gate.FaultOfHost
}
