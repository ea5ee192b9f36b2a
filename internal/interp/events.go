package interp

import (
	"encoding/json"

	"github.com/engine/engine/gate"
)

// The branches of a decision.
const (
	Approve  = "approve"
	Fallback = "fallback"
)

// Decision records one decision of a run.
type Decision struct {
	Name   string       `json:"name"`
	Branch string       `json:"branch"` // Approve or Fallback
	Reason *gate.Reason `json:"reason"` // why it fell back; nil if it did not
	Model  *string      `json:"model"`  // nil if none answered
	// Answers are by question name; with for_each, by name[0] or name["key"].
	Answers map[string]Answer `json:"answers"`
	// Detail is the cause of a failed request or an abandoned shortcut.
	Detail string `json:"detail,omitempty"`
}

// Ending is "approve", or the reason of the fallback.
func (d Decision) Ending() string {
	if d.Reason == nil {
		return Approve
	}
	return string(*d.Reason)
}

// Answer is a model's answer to one question.
type Answer struct {
	Value       json.RawMessage `json:"value"` // the option, true for an approved statement, or null
	Probability float64         `json:"probability"`
	Question    string          `json:"-"`
	Label       string          `json:"-"` // the option as the model read it; "yes" for a statement; "" if undecided
}

// EventKind says what an event reports.
type EventKind int

// The kinds of event.
const (
	Asking   EventKind = iota // a decision's questions are in flight; Text is its name
	Decided                   // a decision takes a branch; it comes again if the shortcut is abandoned
	Progress                  // an action says what it is doing
)

// Event is something that happens during a run.
type Event struct {
	Kind     EventKind
	Text     string
	Decision Decision // for Decided
}

func (r *run) emit(event Event) {
	if r.Observe != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Observe(event)
	}
}

// record adds a decision to the run, and returns its place.
func (r *run) record(decision Decision, outcome gate.Outcome) int {
	r.mu.Lock()
	r.decisions = append(r.decisions, decision)
	r.asked.Add(Usage{DecisionRequests: outcome.Requests, DecisionTokens: outcome.Tokens, DecisionDollars: outcome.Dollars})
	place := len(r.decisions) - 1
	r.mu.Unlock()
	r.emit(Event{Kind: Decided, Decision: decision})
	return place
}

func (r *run) decision(place int) Decision {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.decisions[place]
}

// abandon corrects the record of a decision whose shortcut was given up.
func (r *run) abandon(place int, cause error) {
	r.mu.Lock()
	decision := r.decisions[place]
	decision.Branch, decision.Reason, decision.Detail = Fallback, new(gate.Abandoned), r.Decoder.Mask(cause.Error())
	r.decisions[place] = decision
	r.mu.Unlock()
	r.emit(Event{Kind: Decided, Decision: decision})
}
