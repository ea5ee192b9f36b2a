package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// runName names the JUnit document, and the test suite for what belongs to no scenario.
const runName = "engine qa"

// WriteJUnit writes one test suite for each plan file. Whatever keeps the run from passing is a
// failure or an error, since CI systems show a skipped test case as green.
func (s *Suite) WriteJUnit(w io.Writer) error {
	document := junitDocument{Name: runName}
	for _, scenario := range s.Scenarios {
		document.add(cmp.Or(scenario.Plan, scenario.File), scenario.File, s.scenarioCase(scenario))
	}
	for _, testCase := range s.runCases() {
		document.add(runName, "", testCase)
	}
	document.Time = junitSeconds(s.Seconds) // less than the sum when scenarios ran in parallel
	if !s.Started.IsZero() {
		for i := range document.Suites {
			document.Suites[i].Timestamp = s.Started.UTC().Format("2006-01-02T15:04:05")
		}
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding JUnit: %w", err)
	}
	return writePlain(w, xml.Header+string(text)+"\n")
}

func (s *Suite) scenarioCase(scenario Scenario) junitCase {
	testCase := junitCase{Name: scenario.Title, File: scenario.File, Line: scenario.Line, Time: junitSeconds(scenario.Seconds)}
	if mark := scenario.ReplayMark(); mark != "" {
		testCase.Property = &junitProperty{Name: "replay", Value: mark}
	}
	body := joinPresent("\n\n", scenario.Text(), scenario.timelineText())
	problem := &junitProblem{Type: string(scenario.Status), Message: joinPresent(": ", string(scenario.Status), scenario.Reason), Body: body}
	switch {
	case scenario.Status == Passed:
		testCase.Output = body
	case s.Allow.Covers(scenario.Status):
		testCase.Skipped, testCase.Output = &junitProblem{Message: problem.Message}, body
	case scenario.Status == Failed, scenario.Status == Skipped, scenario.Status == Unverified:
		testCase.Failure = problem
	default:
		testCase.Error = problem
	}
	return testCase
}

// runCases stand for what went wrong outside any scenario.
func (s *Suite) runCases() []junitCase {
	var cases []junitCase
	if len(s.Scenarios) == 0 {
		selection := junitCase{Name: "scenario selection"}
		if s.Allow.Empty {
			selection.Skipped = &junitProblem{Message: noScenario}
		} else {
			selection.Failure = runProblem("empty", noScenario)
		}
		cases = append(cases, selection)
	}
	for i, text := range s.Errors {
		cases = append(cases, junitCase{Name: fmt.Sprintf("error %d outside scenarios", i+1), Error: runProblem(string(Error), text)})
	}
	if s.Interrupted {
		cases = append(cases, junitCase{Name: "interruption", Error: runProblem("interrupted", interrupted)})
	}
	return cases
}

// runProblem repeats its text, because some CI systems show only the message and some only the body.
func runProblem(kind, text string) *junitProblem {
	return &junitProblem{Type: kind, Message: text, Body: text}
}

type junitDocument struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

// add puts a test case in the suite of its file, which it creates at first use.
func (d *junitDocument) add(suiteName, file string, testCase junitCase) {
	place := slices.IndexFunc(d.Suites, func(suite junitSuite) bool {
		return suite.File == file && (file != "" || suite.Name == suiteName)
	})
	if place < 0 {
		place, d.Suites = len(d.Suites), append(d.Suites, junitSuite{Name: suiteName, File: file})
	}
	suite := &d.Suites[place]
	testCase.Class = suiteName
	suite.Cases = append(suite.Cases, testCase)
	suite.count(testCase)
	d.count(testCase)
}

type junitSuite struct {
	Name      string `xml:"name,attr"`
	File      string `xml:"file,attr,omitempty"`
	Timestamp string `xml:"timestamp,attr,omitempty"`
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitTotals struct {
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

func (t *junitTotals) count(testCase junitCase) {
	t.Tests++
	t.Time += testCase.Time
	switch {
	case testCase.Failure != nil:
		t.Failures++
	case testCase.Error != nil:
		t.Errors++
	case testCase.Skipped != nil:
		t.Skipped++
	}
}

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr,omitempty"`
	Line     int            `xml:"line,attr,omitempty"`
	Time     junitSeconds   `xml:"time,attr"`
	Property *junitProperty `xml:"properties>property"`
	Failure  *junitProblem  `xml:"failure"`
	Error    *junitProblem  `xml:"error"`
	Skipped  *junitProblem  `xml:"skipped"`
	Output   string         `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitProblem struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// junitSeconds is written with no exponent, which JUnit readers reject.
type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}
