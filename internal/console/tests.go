package console

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/engine/engine"
)

// WriteTests prints each test's result, and then the coverage.
func WriteTests(w io.Writer, report *engine.TestReport) {
	for _, test := range report.Tests {
		if len(test.Failures) == 0 {
			printf(w, "ok    %s\n", test.Name)
		} else {
			printf(w, "FAIL  %s (%s:%d)\n      %s\n", test.Name, test.File, test.Line, strings.Join(test.Failures, "\n      "))
		}
	}
	mark := func(n int) string { return map[bool]string{true: "covered", false: "NOT COVERED"}[n > 0] }
	rows := [][]string{{"decision", "approve", "fallback"}}
	for _, c := range report.Coverage {
		rows = append(rows, []string{c.Decision, mark(c.Approve), mark(c.Fallback), c.Source})
	}
	if len(report.Tests) == 0 {
		return
	} else if len(rows) > 1 {
		printf(w, "\n")
		writeTable(w, rows)
	}
	covered, all := report.Branches()
	printf(w, "\n%d passed, %d failed; %d of %d branches covered\n", len(report.Tests)-report.Failed(), report.Failed(), covered, all)
}

// WritePreview prints where a dry run stopped.
func WritePreview(out, notes io.Writer, preview *engine.Preview) {
	for _, request := range preview.Requests {
		printf(notes, "%s would ask %s\n", request.For, strings.TrimSpace(request.Model+" "+map[bool]string{true: "at " + request.URL}[request.URL != ""]))
		printf(out, "%s\n", indented(request.Body))
	}
	if preview.Stopped != "" {
		printf(notes, "No model would be asked before %s, which has effects and was not run. Its arguments:\n%s\n", preview.Stopped, indented(preview.Args))
	}
	if preview.Result != nil {
		printf(notes, "No model would be asked. The run ended as %s. %s\n", preview.Result.Status, preview.Result.Message)
	}
	printf(notes, "Nothing was sent to any model.\n")
}

func indented(raw json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Indent(&text, raw, "", "  ") // the engine wrote it
	return text.String()
}
