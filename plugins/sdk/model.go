package sdk

import (
	"context"
	"encoding/json"
)

// DecideAction is the name of the action that makes a plugin a decision model. Only the gate calls it.
const DecideAction = "decide"

// Questions are what a decision model is asked at once.
type Questions struct {
	Model     string          `json:"model"` // as the decision_model block names it; may be empty
	State     json.RawMessage `json:"state"`
	Questions []Question      `json:"questions"`
}

// Question is a statement to confirm or, if Choice is set, a choice among Options.
type Question struct {
	ID      string   `json:"id"`
	Text    string   `json:"text"`
	Choice  bool     `json:"choice"`
	Options []string `json:"options"`
	// Match and Within are the question's attributes of those names; they may be empty.
	Match  string `json:"match"`
	Within string `json:"within"`
}

// Answers has one Answer for each question, in order.
type Answers struct {
	// Version names what answered. Calibrated thresholds are bound to it and to the plugin's version.
	Version string   `json:"version,omitempty"`
	Answers []Answer `json:"answers"`
}

// Answer is a model's answer to one question. Make it with [Pick]; the zero value is undecided.
type Answer struct {
	Index       *int     `json:"index"`
	Probability *float64 `json:"probability"`
	// Probabilities, if given, has one entry for each option.
	Probabilities []float64 `json:"probabilities,omitempty"`
}

// Pick answers a choice with an option's index. For a statement the index is 0, and the probability is that of its truth.
func Pick(index int, probability float64) Answer {
	return Answer{Index: &index, Probability: &probability}
}

// DecisionModel makes the action with which a plugin answers decisions. It cannot call other actions.
func DecisionModel(decide func(context.Context, Questions) (Answers, error)) Action {
	return Define(DecideAction, "Answers the questions of a decision.", decide, ReadOnly)
}
