package systemone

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

// envelope is a reply, which some hosts wrap in "data" or "result", or in both.
type envelope struct {
	Model   string            `json:"model"`
	Answers map[string]answer `json:"answers"`
	Usage   struct {
		InputTokens int `json:"input_tokens"`
	} `json:"usage"`
	Data   *envelope `json:"data"`
	Result *envelope `json:"result"`
}

// answer has pointers so that a missing number does not become a confident 0.
type answer struct {
	Type          string              `json:"type"`
	Noul          *float64            `json:"noul"`
	Choice        string              `json:"choice"`
	Probabilities map[string]*float64 `json:"probabilities"`
}

func decode(body []byte, questions []question) (gate.Reply, error) {
	inner := new(envelope)
	if err := json.Unmarshal(body, inner); err != nil {
		return gate.Reply{}, fmt.Errorf("it has another shape (%w)", err)
	}
	for inner != nil && inner.Answers == nil {
		inner = cmp.Or(inner.Result, inner.Data)
	}
	if inner == nil {
		return gate.Reply{}, fmt.Errorf("it has no answers (%s)", cmp.Or(modelhttp.Complaint(body), "and no message"))
	}
	picks := make([]gate.Pick, len(questions))
	for i, q := range questions {
		var err error
		if picks[i], err = inner.Answers[q.id].pick(q); err != nil {
			return gate.Reply{}, fmt.Errorf("the answer to %s %w", q.ID, err)
		}
	}
	return gate.Reply{Picks: picks, Version: inner.Model, Tokens: inner.Usage.InputTokens}, nil
}

func (a answer) pick(q question) (gate.Pick, error) {
	switch {
	case a.Type == "refusal":
		return gate.Pick{Index: gate.NoAnswer}, nil
	case a.Type == "choice" && q.Choice:
		return a.chosen(q.keys)
	case a.Type != "noul" || q.Choice:
		return gate.Pick{}, errors.New("is missing or of the wrong type")
	case a.Noul == nil:
		return gate.Pick{}, errors.New("has no probability")
	}
	return gate.Pick{Probability: *a.Noul}, nil
}

// chosen reads the chosen option's own probability. It ignores "confidence", which each host defines differently.
func (a answer) chosen(keys []string) (gate.Pick, error) {
	var sum, highest float64
	for key, p := range a.Probabilities {
		if key != undecidedKey && !slices.Contains(keys, key) {
			return gate.Pick{}, fmt.Errorf("names an option that was not offered, %q", key)
		}
		if p == nil || !gate.IsProbability(*p) {
			return gate.Pick{}, fmt.Errorf("has no probability between 0 and 1 for %q", key)
		}
		sum, highest = sum+*p, max(highest, *p)
	}
	p := a.Probabilities[a.Choice]
	switch {
	case p == nil:
		return gate.Pick{}, fmt.Errorf("has no probability for its choice, %q", a.Choice)
	case sum == 0 || sum > 1+rounding*float64(len(a.Probabilities)):
		return gate.Pick{}, fmt.Errorf("has probabilities that add up to %.3g", sum)
	case *p < highest-2*rounding:
		return gate.Pick{}, errors.New("is not its most probable option")
	}
	// "undecided" is not among the keys, so its index is gate.NoAnswer.
	pick := gate.Pick{Index: slices.Index(keys, a.Choice), Probability: *p, Probabilities: make([]float64, len(keys))}
	for i, key := range keys {
		if p := a.Probabilities[key]; p != nil {
			pick.Probabilities[i] = *p
		}
	}
	return pick, nil
}
