package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modelhttp"
)

// rounding is the most by which a probability that a host rounds to two decimals is off.
const rounding = 0.005 + 1e-9

// The types of an Answer that the protocols name alike.
const (
	Choice  = "choice"
	Refusal = "refusal"
)

// Answer is a host's answer to one question. It has pointers so that a missing number does not become a confident 0.
// It leaves out "confidence", which each host defines differently.
type Answer struct {
	Type string
	// Yes is the probability of a statement.
	Yes           *float64
	Choice        string
	Probabilities map[string]*float64 // by an option's key
}

// Unmarshal reads a reply's body.
func Unmarshal(body []byte, reply any) error {
	if err := json.Unmarshal(body, reply); err != nil {
		return fmt.Errorf("it has another shape (%w)", err)
	}
	return nil
}

// NoAnswers explains a body that holds none.
func NoAnswers(body []byte) error {
	return fmt.Errorf("it has no answers (%s)", cmp.Or(modelhttp.Complaint(body), "and no message"))
}

// Picks checks the answer to each question. statement is the protocol's type for the answer to one.
func Picks(questions []Question, statement string, answerTo func(i int) Answer) ([]gate.Pick, error) {
	picks := make([]gate.Pick, len(questions))
	for i, q := range questions {
		var err error
		if picks[i], err = answerTo(i).pick(q.Options, statement); err != nil {
			return nil, fmt.Errorf("the answer to %s %w", q.ID, err)
		}
	}
	return picks, nil
}

func (a Answer) pick(options []Option, statement string) (gate.Pick, error) {
	switch {
	case a.Type == Refusal:
		return gate.Pick{Index: gate.NoAnswer}, nil
	case a.Type == Choice && options != nil:
		return a.chosen(options)
	case a.Type != statement || options != nil:
		return gate.Pick{}, errors.New("is missing or of the wrong type")
	case a.Yes == nil:
		return gate.Pick{}, errors.New("has no probability")
	}
	return gate.Pick{Probability: *a.Yes}, nil
}

func (a Answer) chosen(options []Option) (gate.Pick, error) {
	all := make([]float64, len(options))
	var index int
	var sum float64
	for key, p := range a.Probabilities {
		i := slices.IndexFunc(options, func(o Option) bool { return o.Key == key })
		if i < 0 {
			return gate.Pick{}, fmt.Errorf("names an option that was not offered, %q", key)
		}
		if p == nil || !gate.IsProbability(*p) {
			return gate.Pick{}, fmt.Errorf("has no probability between 0 and 1 for %q", key)
		}
		if key == a.Choice {
			index = i
		}
		all[i], sum = *p, sum+*p
	}
	switch {
	case a.Probabilities[a.Choice] == nil:
		return gate.Pick{}, fmt.Errorf("has no probability for its choice, %q", a.Choice)
	case sum == 0 || sum > 1+rounding*float64(len(a.Probabilities)):
		return gate.Pick{}, fmt.Errorf("has probabilities that add up to %.3g", sum)
	case all[index] < slices.Max(all)-2*rounding:
		return gate.Pick{}, errors.New("is not its most probable option")
	}
	return PickOf(index, all), nil
}

// PickOf makes a pick from the probability of each of a Question's options, the last of which is "undecided".
func PickOf(chosen int, probabilities []float64) gate.Pick {
	undecided := len(probabilities) - 1
	pick := gate.Pick{Index: chosen, Probability: probabilities[chosen], Probabilities: probabilities[:undecided:undecided]}
	if chosen == undecided {
		pick.Index = gate.NoAnswer
	}
	return pick
}
