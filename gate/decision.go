// Package gate turns a decision model's probabilities into an approval or a
// rejection. A rejection never means "no": it means that there is no usable
// answer, and the caller takes its usual path.
package gate

import (
	"cmp"
	"encoding/json"
	"time"
)

// The values that a Decision's zero fields stand for.
const (
	DefaultThreshold  = 0.7
	DefaultTimeout    = 15 * time.Second
	DefaultMinOptions = 2
)

// NoAnswer is the index of a question that is undecided or was not sent.
const NoAnswer = -1

// Reason says why a decision took its fallback.
type Reason string

// The reasons. The gate gives the first six, Switches the next three, and the caller the rest.
const (
	BelowThreshold Reason = "below_threshold"
	Undecided      Reason = "undecided"
	TooFewOptions  Reason = "too_few_options"
	Timeout        Reason = "timeout"
	RequestFailed  Reason = "request_failed"
	NoModel        Reason = "no_model"
	DirectOff      Reason = "direct_off"
	ToolOff        Reason = "tool_off"
	Disabled       Reason = "disabled"
	WhenFalse      Reason = "when_false"
	Abandoned      Reason = "abandoned"
	Shadow         Reason = "shadow"
)

// Question is a statement to confirm, or a choice among options.
type Question struct {
	ID     string // any text that is unique in the decision
	Text   string
	Choice bool
	// Options are labels in the order that the model reads them. They may repeat or be blank.
	Options []string
	// MinOptions is the fewest options with which a choice is sent.
	MinOptions int
	// Match holds the words that a words-only model looks for: among the
	// options of a choice, or in the Within text of a statement.
	Match, Within string
}

func (q *Question) sendable() bool {
	return !q.Choice || len(q.Options) >= max(1, cmp.Or(q.MinOptions, DefaultMinOptions))
}

// Decision is a set of questions about one state, approved or rejected as a whole.
type Decision struct {
	Name      string
	State     json.RawMessage // any JSON, or nil
	Questions []Question
	// Threshold is what a probability must exceed.
	Threshold float64
	// ThresholdFor, if set, replaces Threshold once it is known which model answered, and in which version.
	ThresholdFor func(model, version string) float64
	// Timeout covers all models, retries and run-offs together.
	Timeout time.Duration
	// ApproveIf replaces the rule that every answer must be approved. It is not
	// consulted after a failure, nor when no question has a real answer.
	ApproveIf func([]Answer) (bool, error)
}

// Answer is what the gate made of a model's reply to one question.
type Answer struct {
	// Index is the chosen option, 0 for an answered statement, or NoAnswer.
	Index int
	// Probability is 0 with NoAnswer.
	Probability float64
	// Approved is this answer's own threshold test.
	Approved bool
	// Probabilities has one entry an option, if the model gave them. Those of a
	// choice that went out in groups compare only within their group.
	Probabilities []float64
}

// Outcome is the gate's ruling on a decision.
type Outcome struct {
	Approved bool
	Reason   Reason // empty when approved
	// Model is the configured name of the last model asked, and Version the name that its host gave.
	Model, Version string
	// Answers has one entry a question. It is nil unless Model answered.
	Answers []Answer
	// Threshold is the one that applied.
	Threshold float64
	// Requests counts what was sent to hosts, retries included, and Tokens what the hosts say that they read.
	Requests, Tokens int
	// Dollars is what those tokens cost, where a model has a price.
	Dollars float64
	// Err is the cause of a rejection's last failure, which may be that of an earlier model.
	Err error
}
