// Package match is the embedded decision model. It compares words and
// spellings, in any script, and knows no meaning. It is undecided whenever in
// doubt, since a miss costs only a shortcut.
package match

import (
	"context"

	"github.com/engine/engine/gate"
)

// Version changes whenever a question could get another answer, since calibrated thresholds are bound to it.
const Version = "1"

// The grades of a match. They rank kinds of evidence and are not measured frequencies.
const (
	sameWords     = 0.95
	nearSpelling  = 0.85
	leadsTowardIt = 0.75
)

var undecided = gate.Pick{Index: gate.NoAnswer}

type provider struct{}

// New makes the provider. It answers only questions that have a Match.
func New() gate.Provider { return provider{} }

func (provider) Traits() gate.Traits { return gate.Traits{WordsOnly: true} }

func (provider) Ask(_ context.Context, request gate.Request) (gate.Reply, error) {
	picks := make([]gate.Pick, len(request.Questions))
	for i, question := range request.Questions {
		switch wanted := parseQuery(question.Match); {
		case len(wanted.terms) == 0:
			picks[i] = undecided
		case question.Choice:
			picks[i] = wanted.choose(question.Options)
		default:
			picks[i] = wanted.confirm(question.Within)
		}
	}
	return gate.Reply{Picks: picks, Version: Version}, nil
}
