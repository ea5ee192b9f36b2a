package flowtest

import (
	"io"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/junit"
)

// Report is the results of a project's tests. As JSON it is the output of `engine test --json`.
type Report struct {
	Tests    []Result   `json:"tests"`
	Coverage []Coverage `json:"coverage"`
}

// Coverage counts how often passing tests took each branch of a decision.
type Coverage struct {
	Decision string `json:"decision"`
	Source   string `json:"source"`
	Approve  int    `json:"approve"`
	Fallback int    `json:"fallback"`
}

// Cover adds a decision's coverage, if it is the project's own or a test reached it.
func (r *Report) Cover(d *dsl.Decision) {
	covered := Coverage{Decision: d.Name, Source: dsl.Place(d.Range)}
	for _, test := range r.Tests {
		for _, decided := range test.Decisions {
			switch {
			case decided.Name != d.Name || len(test.Failures) > 0:
			case decided.Branch == interp.Approve:
				covered.Approve++
			default:
				covered.Fallback++
			}
		}
	}
	if d.Origin == dsl.FromProject || covered.Approve+covered.Fallback > 0 {
		r.Coverage = append(r.Coverage, covered)
	}
}

// Branches counts those that are covered, and all.
func (r *Report) Branches() (covered, all int) {
	for _, c := range r.Coverage {
		covered += min(1, c.Approve) + min(1, c.Fallback)
	}
	return covered, 2 * len(r.Coverage)
}

// Failed counts the tests that did not pass.
func (r *Report) Failed() (n int) {
	for _, test := range r.Tests {
		n += min(1, len(test.Failures))
	}
	return n
}

// WriteJUnit writes one test suite for each file. A shortfall, such as too little coverage, is a failed case of its own.
func (r *Report) WriteJUnit(w io.Writer, shortfall string) error {
	document := junit.Document{Name: "engine test"}
	for _, test := range r.Tests {
		testCase := junit.Case{Name: test.Name, File: test.File, Line: test.Line, Time: junit.Seconds(test.Seconds)}
		if len(test.Failures) > 0 {
			testCase.Failure = junit.NewProblem("failed", strings.Join(test.Failures, "\n"))
		}
		document.Add(test.File, test.File, testCase)
	}
	if shortfall != "" {
		document.Add(document.Name, "", junit.Case{Name: "the tests as a whole", Failure: junit.NewProblem("failed", shortfall)})
	}
	return document.Write(w)
}
