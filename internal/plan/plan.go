// Package plan reads test plans written in Markdown. docs/plans.md describes the format.
//
// A file becomes a flat list of blocks (blocks.go); names such as "Steps" are recognised in them
// (labels.go); the list is cut at its titles (parts.go), which become suites and scenarios
// (outline.go); and the blocks under each title fill it in (body.go).
package plan

import "github.com/engine/engine/internal/textfile"

// Below these limits, and textfile.MaxSize, time and memory grow in step with the file.
const (
	maxNesting      = 16     // lists and quotes inside one another
	maxTextSize     = 10_000 // bytes in a line, a step or an outcome
	maxSharedSize   = 10_000 // bytes of prerequisites in a suite or a group
	maxSharedHooks  = 100    // flows in a suite or a group
	maxLines        = 50_000
	maxScenarios    = 2_000
	maxLeadInLength = 200 // a longer item is not repeated before the items nested in it
)

// Plan is one suite of scenarios.
type Plan struct {
	File, Title     string // a suite with no heading has the file's name as its title
	Line            int
	URL             string // as written; it may be empty
	Setup, Teardown []Hook
	Scenarios       []Scenario
}

// Scenario is one test. It has at least one expected outcome.
type Scenario struct {
	Title           string
	Line            int
	Priority        string // in lower case; "normal" by default
	Repeatable      bool   // a fleet may run it again
	URL             string // its own start URL, or empty
	Notes           string // its suite's prerequisites, then its own other text
	Steps, Expected []string
	Setup, Teardown []Hook
}

// Hook names a flow that runs before or after.
type Hook struct {
	Flow string
	Line int
}

// Read parses the file at path.
func Read(path string) (plans []Plan, warnings []string, err error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	return Parse(path, content)
}

// Parse returns a file's suites, each with at least one scenario, or else all of its mistakes.
func Parse(name string, content []byte) (plans []Plan, warnings []string, err error) {
	report := &textfile.Report{File: name}
	text, ok := report.Decode(content)
	if !ok {
		return nil, nil, report.Err()
	}
	report.WarnOfUnknownVariables(text)
	if blocks, ok := readBlocks(text, report); ok {
		plans = assemble(splitAtTitles(blocks, report), report)
	}
	if len(plans) == 0 && report.Err() == nil {
		report.Fail(0, `the plan has no scenario; write a heading for each, with "Steps" and "Expected" lists under it`)
	}
	if err := report.Err(); err != nil {
		return nil, report.Warnings(), err
	}
	return plans, report.Warnings(), nil
}
