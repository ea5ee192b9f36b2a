// Package journal keeps a record of each decision in files of JSON lines, and reads them back.
package journal

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/gate"
)

// Version is that of the records' format.
const Version = 1

// The kinds of trial.
const (
	Shadow = "shadow"
	Audit  = "audit"
)

// Record is one decision.
type Record struct {
	Head
	// Asked comes last, so that a summary can stop reading before it. It is nil if no question was put.
	Asked *Asked `json:"asked,omitempty"`
}

// Answered reports whether a model replied, and the record has the words that it read.
func (r *Record) Answered() bool {
	replied := r.Approved || slices.Contains([]gate.Reason{gate.BelowThreshold, gate.Undecided, gate.Shadow}, gate.Reason(r.Reason))
	return replied && r.Asked != nil && len(r.Asked.Questions) > 0 && r.Asked.Questions[0].Text != ""
}

// Compared reports whether a trial has judged the answer by the fallback's result.
func (r *Record) Compared() bool {
	return r.Agrees != nil || r.Answered() && r.Asked.Questions[0].Agreeing != nil
}

// Head is what a record says besides the questions.
type Head struct {
	Version      int       `json:"v"`
	ID           string    `json:"id"` // the run's id, a dash, and the decision's number in the run
	Time         time.Time `json:"time"`
	Trace        string    `json:"trace,omitempty"`
	Flow         string    `json:"flow"` // what the run called
	Decision     string    `json:"decision"`
	Fingerprint  string    `json:"fingerprint"`
	Branch       string    `json:"branch"`
	Reason       string    `json:"reason,omitempty"`
	Model        string    `json:"model,omitempty"`
	ModelVersion string    `json:"model_version,omitempty"`
	Threshold    float64   `json:"threshold,omitempty"`
	// Approved is the gate's ruling, which a trial or an abandoned shortcut does not follow.
	Approved bool   `json:"approved,omitempty"`
	Trial    string `json:"trial,omitempty"`
	// Agrees tells whether the answer fits the fallback's result. It is nil unless a trial could compare them.
	Agrees *bool `json:"agrees,omitempty"`

	Asking   Cost `json:"asking,omitzero"`
	Shortcut Cost `json:"shortcut,omitzero"`
	Fallback Cost `json:"fallback,omitzero"`
	// Failed is true if the last branch ended in an error, so that its cost is not a usual one.
	Failed bool `json:"failed,omitempty"`
}

// Cost is what a part of a decision took. Requests and Tokens are those of the decision models while asking, and of chat models in a branch.
type Cost struct {
	Micros   int64 `json:"us"`
	Requests int   `json:"requests,omitempty"`
	Tokens   int   `json:"tokens,omitempty"`
}

func (c *Cost) add(more Cost) {
	c.Micros, c.Requests, c.Tokens = c.Micros+more.Micros, c.Requests+more.Requests, c.Tokens+more.Tokens
}

// Asked is what the model read and said.
type Asked struct {
	State     json.RawMessage `json:"state,omitempty"`
	Questions []Question      `json:"questions,omitempty"`
	Detail    string          `json:"detail,omitempty"` // the cause of a failed request or an abandoned shortcut
}

// Question is one question with its answer.
type Question struct {
	ID      string   `json:"id"`
	Text    string   `json:"text,omitempty"`
	Choice  bool     `json:"choice,omitempty"`
	Options []string `json:"options,omitempty"`
	Match   string   `json:"match,omitempty"`
	Within  string   `json:"within,omitempty"`
	// Index is the option picked, 0 for an answered statement, and nil for no answer.
	Index         *int      `json:"index,omitempty"`
	Probability   float64   `json:"probability,omitempty"`
	Probabilities []float64 `json:"probabilities,omitempty"`
	// Agreeing is the one answer that fits the fallback's result in a trial: an index, or -1 for none.
	Agreeing *int `json:"agreeing,omitempty"`
}

// withoutText drops all that may have come from a page or a user.
func (a *Asked) withoutText() *Asked {
	bare := &Asked{}
	for _, q := range a.Questions {
		name, _, _ := strings.Cut(q.ID, "[") // a key is text too
		q.ID, q.Text, q.Options, q.Match, q.Within = name, "", nil, "", ""
		bare.Questions = append(bare.Questions, q)
	}
	return bare
}
