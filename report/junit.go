package report

import (
	"cmp"
	"fmt"
	"io"

	"github.com/engine/engine/internal/junit"
)

// runName names the JUnit document, and the test suite for what belongs to no scenario.
const runName = "engine qa"

// WriteJUnit writes one test suite for each plan file. Whatever keeps the run from passing is a
// failure or an error, since CI systems show a skipped test case as green.
func (s *Suite) WriteJUnit(w io.Writer) error {
	document := junit.Document{Name: runName, Started: s.Started}
	for _, scenario := range s.Scenarios {
		document.Add(cmp.Or(scenario.Plan, scenario.File), scenario.File, s.scenarioCase(scenario))
	}
	for _, testCase := range s.runCases() {
		document.Add(runName, "", testCase)
	}
	document.Time = junit.Seconds(s.Seconds) // less than the sum when scenarios ran in parallel
	return document.Write(w)
}

func (s *Suite) scenarioCase(scenario Scenario) junit.Case {
	testCase := junit.Case{Name: scenario.Title, File: scenario.File, Line: scenario.Line, Time: junit.Seconds(scenario.Seconds)}
	if mark := scenario.ReplayMark(); mark != "" {
		testCase.Property = &junit.Property{Name: "replay", Value: mark}
	}
	body := joinPresent("\n\n", scenario.Text(), scenario.timelineText())
	problem := &junit.Problem{Type: string(scenario.Status), Message: joinPresent(": ", string(scenario.Status), scenario.Reason), Body: body}
	switch {
	case scenario.Status == Passed:
		testCase.Output = body
	case s.Allow.Covers(scenario.Status):
		testCase.Skipped, testCase.Output = &junit.Problem{Message: problem.Message}, body
	case scenario.Status == Failed, scenario.Status == Skipped, scenario.Status == Unverified:
		testCase.Failure = problem
	default:
		testCase.Error = problem
	}
	return testCase
}

// runCases stand for what went wrong outside any scenario.
func (s *Suite) runCases() []junit.Case {
	var cases []junit.Case
	if len(s.Scenarios) == 0 {
		selection := junit.Case{Name: "scenario selection"}
		if s.Allow.Empty {
			selection.Skipped = &junit.Problem{Message: noScenario}
		} else {
			selection.Failure = junit.NewProblem("empty", noScenario)
		}
		cases = append(cases, selection)
	}
	for i, text := range s.Errors {
		cases = append(cases, junit.Case{Name: fmt.Sprintf("error %d outside scenarios", i+1), Error: junit.NewProblem(string(Error), text)})
	}
	if s.Interrupted {
		cases = append(cases, junit.Case{Name: "interruption", Error: junit.NewProblem("interrupted", interrupted)})
	}
	return cases
}
