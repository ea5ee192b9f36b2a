package report

import (
	"encoding/json"

	"github.com/engine/engine/internal/interp"
)

// Entry is a step or a decision.
type Entry struct {
	Seconds  float64          `json:"seconds"` // since the scenario began
	Step     *Step            `json:"step,omitempty"`
	Decision *interp.Decision `json:"decision,omitempty"`
}

// entryJSON adds what the HTML report shows, and a step's or a decision's own JSON leaves out.
type entryJSON struct {
	bareEntry
	Screenshot []byte             `json:"screenshot,omitempty"`
	Wording    map[string]wording `json:"wording,omitempty"` // by the answer's name
}

type bareEntry Entry

type wording struct {
	Question string `json:"question"`
	Label    string `json:"label"`
}

// MarshalJSON loses nothing, so that a report can be written on another machine.
func (e Entry) MarshalJSON() ([]byte, error) {
	whole := entryJSON{bareEntry: bareEntry(e), Wording: map[string]wording{}}
	if e.Step != nil {
		whole.Screenshot = e.Step.Screenshot
	}
	if e.Decision != nil {
		for name, answer := range e.Decision.Answers {
			whole.Wording[name] = wording{answer.Question, answer.Label}
		}
	}
	return json.Marshal(whole)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var whole entryJSON
	if err := json.Unmarshal(data, &whole); err != nil {
		return err
	}
	if *e = Entry(whole.bareEntry); e.Step != nil {
		e.Step.Screenshot = whole.Screenshot
	}
	if e.Decision != nil {
		for name, answer := range e.Decision.Answers {
			answer.Question, answer.Label = whole.Wording[name].Question, whole.Wording[name].Label
			e.Decision.Answers[name] = answer
		}
	}
	return nil
}

// CollectDecisions sets the suite's decisions to those of its scenarios' timelines.
func (s *Suite) CollectDecisions() {
	s.Decisions = []interp.Decision{}
	for _, scenario := range s.Scenarios {
		for _, entry := range scenario.Timeline {
			if entry.Decision != nil {
				s.Decisions = append(s.Decisions, *entry.Decision)
			}
		}
	}
}

// DropScreenshots makes the suite's JSON small.
func (s *Suite) DropScreenshots() {
	for _, scenario := range s.Scenarios {
		for _, entry := range scenario.Timeline {
			if entry.Step != nil {
				entry.Step.Screenshot = nil
			}
		}
	}
}
