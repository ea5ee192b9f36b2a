package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// Provider is one way to get probabilities. It must be safe for concurrent use.
type Provider interface {
	// Ask answers every question of the request, and returns soon after ctx
	// ends. It offers the model an "undecided" beside each choice's options.
	// Reply.Requests counts even with an error, which may be a *Failure.
	Ask(ctx context.Context, request Request) (Reply, error)
}

// ProviderFunc makes a Provider of a function.
type ProviderFunc func(ctx context.Context, request Request) (Reply, error)

// Ask calls the function.
func (f ProviderFunc) Ask(ctx context.Context, request Request) (Reply, error) {
	return f(ctx, request)
}

// Request is a set of questions that fits a model's limits. A provider must not change it.
type Request struct {
	Decision  string // its name
	State     json.RawMessage
	Questions []Question
}

// Reply is a provider's answer to a Request.
type Reply struct {
	Picks    []Pick // one a question, in order
	Version  string // the model that answered, as its host names it
	Requests int    // how many were sent to a host
	Tokens   int    // how many the host says that it read
}

// Pick is a model's answer to one question.
type Pick struct {
	// Index is an option, 0 for a statement, or NoAnswer for "undecided".
	Index int
	// Probability is that of the option, of the statement, or of "undecided".
	Probability float64
	// Probabilities has one entry an option of a choice. It may be nil.
	Probabilities []float64
}

// check refuses a reply that does not answer the questions.
func (r Reply) check(questions []Question) error {
	if len(r.Picks) != len(questions) {
		return fmt.Errorf("the model gave %d answers to %d questions", len(r.Picks), len(questions))
	}
	for i, pick := range r.Picks {
		question, offered := &questions[i], 1
		if question.Choice {
			offered = len(question.Options)
		}
		if pick.Index < NoAnswer || pick.Index >= offered {
			return fmt.Errorf("the answer to %s is an option that was not offered", question.ID)
		}
		if pick.Probabilities != nil && (len(pick.Probabilities) != offered || slices.ContainsFunc(pick.Probabilities, func(p float64) bool { return !IsProbability(p) })) {
			return fmt.Errorf("the answer to %s does not give each option a probability between 0 and 1", question.ID)
		}
		if !IsProbability(pick.Probability) {
			return fmt.Errorf("the answer to %s has the probability %v, which is not between 0 and 1", question.ID, pick.Probability)
		}
	}
	return nil
}

// IsProbability reports whether p is a number from 0 to 1. NaN is not.
func IsProbability(p float64) bool { return p >= 0 && p <= 1 }

// Limits are what a host takes in one request. A zero field means the
// provider's default (see Traits) or, without one, no limit.
type Limits struct {
	MaxOptions   int // in one choice, counting "undecided"
	MaxQuestions int
	MaxBytes     int // as Traits.Size counts them
}

// within fills each limit from a provider's traits, or lowers it to them if they are a cap.
func (l Limits) within(traits Traits) Limits {
	limit := func(set, own int) int {
		if set == 0 || traits.Capped && (set < 0 || set > own) {
			return own
		}
		return set
	}
	return Limits{
		MaxOptions:   limit(l.MaxOptions, traits.Limits.MaxOptions),
		MaxQuestions: limit(l.MaxQuestions, traits.Limits.MaxQuestions),
		MaxBytes:     cmp.Or(l.MaxBytes, traits.Limits.MaxBytes),
	}
}

// Traits describe a kind of provider. A Provider states them with a method `Traits() Traits`.
type Traits struct {
	// WordsOnly providers answer only questions that have a Match.
	WordsOnly bool
	// Limits apply where the Model sets none.
	Limits Limits
	// Capped means that a Model cannot raise the limits on options and questions.
	Capped bool
	// Size gives the bytes that a request takes on the wire. Without it, the request's texts are counted.
	Size func(Request) int
}

// TraitsOf gives the traits that a provider states, if any.
func TraitsOf(provider Provider) Traits {
	if described, ok := provider.(interface{ Traits() Traits }); ok {
		return described.Traits()
	}
	return Traits{}
}

// Model is a configured decision model.
type Model struct {
	Name     string
	Provider Provider
	Limits   Limits
	// Price is in US dollars for a million input tokens; 0 if free or unknown.
	Price float64
}

// WordsOnly reports whether the model answers only questions that have a Match.
func (m Model) WordsOnly() bool { return TraitsOf(m.Provider).WordsOnly }

// Fault says what a failure tells about later requests.
type Fault int

// The faults.
const (
	// FaultOfHost may pass. Several in a row pause the model. Any plain error counts as one.
	FaultOfHost Fault = iota
	// FaultOfSetup, such as a wrong key or name, would recur, so it pauses the model at once.
	FaultOfSetup
	// FaultOfRequest lies in one request's content or size, and never pauses the model.
	FaultOfRequest
)

// Failure is a provider's error with its Fault.
type Failure struct {
	Fault Fault
	Err   error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }
