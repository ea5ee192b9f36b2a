package console

import (
	"fmt"
	"io"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/terminal"
)

// WriteDiagnosis prints the destinations, and then the checks.
func WriteDiagnosis(w io.Writer, diagnosis engine.Diagnosis) {
	fmt.Fprintln(w, "Destinations")
	if len(diagnosis.Destinations) == 0 {
		fmt.Fprintln(w, "  none but the sites that you open")
	}
	for _, d := range diagnosis.Destinations {
		where := "remote"
		if d.Local {
			where = "this machine"
		}
		fmt.Fprintf(w, "  %s at %s (%s) receives %s\n", d.Name, d.Host, where, d.Receives)
	}
	fmt.Fprintln(w, "\nChecks")
	WriteChecks(w, diagnosis.Checks)
}

// WriteChecks prints a line for each.
func WriteChecks(w io.Writer, checks engine.Checks) {
	for _, check := range checks {
		mark := "FAIL"
		if check.OK {
			mark = "ok"
		}
		fmt.Fprintf(w, "  %-4s  %s: %s\n", mark, check.Name, terminal.Plain(check.Detail))
	}
}
