package logprobs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/internal/wire"
)

// leastLabelMass is the share of its probability that the model must put on the labels.
// With less it wanted to say something else, and the labels' ratio means little.
const leastLabelMass = 0.5

// mostListed allows for the rounding in a host's log-probabilities.
const mostListed = 1.01

var errNoLogprobs = &gate.Failure{
	Fault: gate.FaultOfHost,
	Err:   errors.New("the reply has no log-probabilities; use a host and a model that give top_logprobs and answer without thinking first"),
}

// errNoText is no fault of the host's: Ollama lists no probabilities for a token that it cannot show.
var errNoText = &gate.Failure{
	Fault: gate.FaultOfRequest,
	Err:   errors.New("the model's first token was no text, so it has no probabilities: the model ended at once, began to think, or gave part of a character"),
}

// message is what the model said.
type message struct {
	Content string `json:"content"`
}

// position is a generated token, with the likeliest tokens for its place.
type position struct {
	Top []candidate `json:"top_logprobs"`
}

type candidate struct {
	Token   string   `json:"token"`
	Logprob *float64 `json:"logprob"`
}

// pickFrom reads the first token's distribution, and scales it so that the labels share all of it.
func pickFrom(said *message, generated []position, q wire.Question) ([]gate.Pick, error) {
	if len(generated) == 0 || len(generated[0].Top) == 0 {
		if said != nil && strings.Trim(said.Content, "\ufffd") == "" {
			return nil, errNoText
		}
		return nil, errNoLogprobs
	}
	shares, unseen, err := weigh(generated[0].Top, labelsOf(q))
	if err != nil {
		return nil, err
	}
	var mass float64
	for _, share := range shares {
		mass += share
	}
	if mass < leastLabelMass {
		return nil, &gate.Failure{Fault: gate.FaultOfRequest, Err: fmt.Errorf(
			"the model put only %.0f%% of its probability on the labels offered for %s; use a model that follows instructions and answers without thinking first", math.Floor(100*mass), q.ID)}
	}
	for i := range shares {
		shares[i] /= mass + unseen
	}
	if q.Options == nil {
		return []gate.Pick{{Probability: shares[0]}}, nil
	}
	return []gate.Pick{wire.PickOf(slices.Index(shares, slices.Max(shares)), shares)}, nil
}

// weigh adds up each label's spellings. unseen is the most that the labels missing from the list can
// have, which counts against the others so that a short list does not make an answer look sure.
func weigh(top []candidate, labels []string) (shares []float64, unseen float64, err error) {
	shares = make([]float64, len(labels))
	listed, least := 0.0, 1.0
	for _, c := range top {
		if c.Logprob == nil {
			return nil, 0, errors.New("it lists a token without its log-probability")
		}
		p := math.Exp(*c.Logprob)
		listed, least = listed+p, min(least, p)
		if i := slices.IndexFunc(labels, c.spells); i >= 0 {
			shares[i] += p
		}
	}
	if listed > mostListed {
		return nil, 0, fmt.Errorf("its probabilities add up to %.3g", listed)
	}
	for _, share := range shares {
		if share == 0 {
			unseen += least
		}
	}
	return shares, min(unseen, max(0, 1-listed)), nil
}

// spells takes a word in any case, but a letter only as a capital, since "a" is a word of its own.
func (c candidate) spells(label string) bool {
	token := strings.Trim(c.Token, " \t\n.:()*\"")
	return token == label || len(label) > 1 && strings.EqualFold(token, label)
}
