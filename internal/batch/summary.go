package batch

import (
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
)

// Summary totals a batch.
type Summary struct {
	Rows int `json:"rows"`
	Done int `json:"done"`
	// Resumed counts the rows that had finished earlier. InFlight has the lines of those that had only started.
	Resumed  int   `json:"resumed,omitempty"`
	InFlight []int `json:"in_flight,omitempty"`
	// Statuses counts the rows that ran, and Invalid those that could not.
	Statuses  map[action.Status]int `json:"statuses"`
	Invalid   int                   `json:"invalid"`
	Shortcuts map[string]*Shortcut  `json:"shortcuts"` // by decision
	Usage     interp.Usage          `json:"usage"`
	Cost
	Seconds     float64 `json:"seconds"`
	Interrupted bool    `json:"interrupted"`
}

// Shortcut counts the branches of one decision.
type Shortcut struct {
	Taken     int            `json:"taken"`
	Fallbacks map[string]int `json:"fallbacks"` // by reason
}

func (s *Summary) add(r *Result) {
	s.Done++
	if r.Status == action.Broke && r.Reason == action.CodeInvalid {
		s.Invalid++
	} else {
		s.Statuses[r.Status]++
	}
	s.Usage.Add(r.Usage)
	s.DecisionTokens, s.DecisionDollars = s.DecisionTokens+r.DecisionTokens, s.DecisionDollars+r.DecisionDollars
	for _, d := range r.Decisions {
		if s.Shortcuts[d.Name] == nil {
			s.Shortcuts[d.Name] = &Shortcut{Fallbacks: map[string]int{}}
		}
		if d.Reason == nil {
			s.Shortcuts[d.Name].Taken++
		} else {
			s.Shortcuts[d.Name].Fallbacks[string(*d.Reason)]++
		}
	}
}
