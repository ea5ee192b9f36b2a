// Package console writes runs and projects for people at a terminal.
package console

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/terminal"
)

var reasons = map[gate.Reason]string{
	gate.BelowThreshold: "the answer was not sure enough",
	gate.Undecided:      "no model could tell",
	gate.TooFewOptions:  "there were too few options to ask",
	gate.Timeout:        "no answer came in time",
	gate.RequestFailed:  "the question could not be asked",
	gate.NoModel:        "there is no decision model",
	gate.DirectOff:      "decision points are switched off",
	gate.ToolOff:        "the judge tool is switched off",
	gate.Disabled:       "this shortcut is switched off",
	gate.WhenFalse:      "its condition is false",
	gate.Abandoned:      "the shortcut was abandoned",
	gate.Shadow:         "the answer is only compared with it",
}

// Account returns an observer that tells each decision and the branch taken.
func Account(w io.Writer) func(engine.Event) {
	return func(event engine.Event) {
		switch event.Kind {
		case engine.Decided:
			fmt.Fprint(w, terminal.Plain(describe(event.Decision)))
		case engine.Progress:
			fmt.Fprintln(w, terminal.Plain(event.Text))
		}
	}
}

func ruling(decision string, reason gate.Reason) string {
	if reason == "" {
		return fmt.Sprintf("decision %s: approve, the shortcut is taken", decision)
	}
	return fmt.Sprintf("decision %s: fallback, %s (%s)", decision, reasons[reason], reason)
}

func describe(d engine.Decision) string {
	var out strings.Builder
	fmt.Fprintln(&out, ruling(d.Name, *cmp.Or(d.Reason, new(gate.Reason))))
	if d.Detail != "" {
		fmt.Fprintf(&out, "  %s\n", d.Detail)
	}
	if d.Model == nil || d.Reason != nil && *d.Reason == gate.Abandoned {
		return out.String()
	}
	for _, name := range slices.Sorted(maps.Keys(d.Answers)) {
		if answer := d.Answers[name]; answer.Label == "" {
			fmt.Fprintf(&out, "  %s → undecided (%s)\n", answer.Question, *d.Model)
		} else {
			fmt.Fprintf(&out, "  %s → %s (%.3g, %s)\n", answer.Question, answer.Label, answer.Probability, *d.Model)
		}
	}
	return out.String()
}

// Summary is the closing line of a run.
func Summary(result *engine.Result) string {
	taken := 0
	for _, d := range result.Decisions {
		if d.Reason == nil {
			taken++
		}
	}
	return fmt.Sprintf("%s: %d of %s taken, %s, %s", result.Status, taken, Count(len(result.Decisions), "shortcut"),
		Count(result.Usage.DecisionRequests, "decision request"), Count(result.Usage.ChatRequests, "chat request"))
}

// Count writes "1 flow" or "2 flows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
