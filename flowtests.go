package engine

import (
	"context"
	"regexp"

	"github.com/engine/engine/internal/flowtest"
)

// TestReport has the results of a project's Tests, and the Coverage of its decisions.
type TestReport = flowtest.Report

// RunTests runs the tests in the project's *.test.hcl files whose title matches grep, which
// may be nil. The project must have been opened with [Options.Tests].
func (p *Project) RunTests(ctx context.Context, grep *regexp.Regexp) *TestReport {
	report := &TestReport{Tests: []flowtest.Result{}, Coverage: []flowtest.Coverage{}}
	for _, test := range p.interpreter.Program.Tests {
		if ctx.Err() == nil && (grep == nil || grep.MatchString(test.Name)) {
			session := p.newSession("test")
			report.Tests = append(report.Tests, flowtest.Run(session.enter(ctx), p.interpreter, test))
			session.Close()
		}
	}
	for _, a := range p.Actions() {
		if a.Decision != nil {
			report.Cover(a.Decision)
		}
	}
	return report
}
