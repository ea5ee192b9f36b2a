// Package wire holds what the protocols of hosted decision models share: the
// names of questions and options, the checks on probabilities, and the exchange.
package wire

import (
	"context"
	"errors"
	"fmt"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modelhttp"
)

// Codec is one protocol.
type Codec struct {
	// Route says what the url must be, for messages: "a System One route".
	Route  string
	Limits gate.Limits
	// Encode gets the state as compact JSON: a string, object or array that is not empty.
	Encode func(model string, state []byte, questions []Question) any
	// Decode gives the reply's Version and Tokens even with an error, where it has them.
	// An error that is not a *gate.Failure means that the reply is unusable.
	Decode func(body []byte, questions []Question) (gate.Reply, error)
}

// ErrStateCut refuses an answer on part of the state, since the rest might have changed it.
var ErrStateCut = &gate.Failure{
	Fault: gate.FaultOfRequest,
	Err:   errors.New("the host cut the state to fit the model, so its answer is not used; send less text, or use a model with a longer context"),
}

// Provider asks a host in a codec's protocol.
type Provider struct {
	Host  modelhttp.Host
	Codec Codec
}

// Traits gives the codec's limits, and measures a request as it would be sent.
func (p Provider) Traits() gate.Traits {
	return gate.Traits{Limits: p.Codec.Limits, Size: func(request gate.Request) int {
		body, _, _ := p.encode(request) // Ask reports the error
		return len(body)
	}}
}

// Ask sends one request.
func (p Provider) Ask(ctx context.Context, request gate.Request) (gate.Reply, error) {
	body, questions, err := p.encode(request)
	if err != nil {
		return gate.Reply{}, &gate.Failure{Fault: gate.FaultOfRequest, Err: err}
	}
	body, attempts, err := p.Host.Post(ctx, body)
	if err != nil {
		return gate.Reply{Requests: attempts}, &gate.Failure{Fault: faultOf(err), Err: err}
	}
	reply, err := p.Codec.Decode(body, questions)
	reply.Requests, reply.Tokens, reply.Version = attempts, max(0, reply.Tokens), p.Host.Excerpt(reply.Version)
	if _, explained := errors.AsType[*gate.Failure](err); err != nil && !explained {
		err = fmt.Errorf("the reply is unusable: %s; check that the url is %s", p.Host.Excerpt(err.Error()), p.Codec.Route)
	}
	return reply, err
}

func (p Provider) encode(request gate.Request) ([]byte, []Question, error) {
	state, err := stateOf(request.State)
	if err != nil {
		return nil, nil, fmt.Errorf("the state is not JSON: %w", err)
	}
	questions := name(request.Questions)
	body, err := marshal(p.Codec.Encode(p.Host.Model, state, questions))
	return body, questions, err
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
