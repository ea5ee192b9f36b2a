package console

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/journal"
)

const noRecords = "The journal has no such decisions yet.\n"

// WriteSummaries prints a row for each decision, and then what trials have found.
func WriteSummaries(w io.Writer, summaries []*journal.Summary) {
	if len(summaries) == 0 {
		printf(w, noRecords)
		return
	}
	rows := [][]string{{"decision", "reached", "asked", "approved", "abandoned", "taken", "time saved*", "chat calls saved*", "fallbacks"}}
	trials := [][]string{{"decision", "model", "wording", "approvals compared", "disagreed", "at most (95%)"}}
	for _, s := range summaries {
		seconds, calls := "unknown", "unknown"
		if s.SecondsSaved != nil {
			seconds, calls = fmt.Sprint("~", time.Duration(*s.SecondsSaved*1e9).Round(time.Millisecond)), fmt.Sprint("~", int(math.Round(*s.ChatRequestsSaved)))
		}
		rows = append(rows, []string{s.Decision, fmt.Sprint(s.Reached), fmt.Sprint(s.Asked), fmt.Sprint(s.Approved), fmt.Sprint(s.Abandoned), fmt.Sprint(s.Taken), seconds, calls, tally(s.Fallbacks)})
		for _, t := range s.Trials {
			trials = append(trials, []string{s.Decision, t.Model + " " + t.ModelVersion, t.Fingerprint, fmt.Sprint(t.Compared), fmt.Sprint(t.Disagreed), evaluate.Percent(t.UpperBound)})
		}
	}
	writeTable(w, rows)
	printf(w, "\n* Estimates: each shortcut counts as one average fallback, less all that asking and shortcuts cost.\n")
	if len(trials) > 1 {
		printf(w, "\nShadow and audit\n")
		writeTable(w, trials)
	}
}

func agreement(agrees *bool) string {
	switch {
	case agrees == nil:
		return ""
	case *agrees:
		return "agreed"
	}
	return "disagreed"
}

// WriteHeads prints a line for each record.
func WriteHeads(w io.Writer, heads []journal.Head) {
	if len(heads) == 0 {
		printf(w, noRecords)
		return
	}
	rows := [][]string{{"id", "time", "decision", "branch", "reason", "model"}}
	for _, h := range heads {
		rows = append(rows, []string{h.ID, h.Time.Local().Format(time.DateTime), h.Decision, h.Branch, h.Reason, h.Model, agreement(h.Agrees)})
	}
	writeTable(w, rows)
}

// WriteRecord explains one decision.
func WriteRecord(w io.Writer, r *journal.Record) {
	printf(w, "%s\n", ruling(r.Decision, gate.Reason(r.Reason)))
	rows := [][]string{{"", "id", r.ID}, {"", "time", r.Time.Local().Format(time.DateTime)}, {"", "run of", r.Flow}, {"", "wording", r.Fingerprint}}
	add := func(present bool, name, format string, args ...any) {
		if present {
			rows = append(rows, []string{"", name, fmt.Sprintf(format, args...)})
		}
	}
	cost := func(name, requests string, c journal.Cost) {
		add(c != journal.Cost{}, name, "%v, %s, %d tokens", time.Duration(c.Micros)*time.Microsecond, Count(c.Requests, requests), c.Tokens)
	}
	asked := cmp.Or(r.Asked, &journal.Asked{})
	add(r.Trace != "", "trace", "%s", r.Trace)
	add(r.Model != "", "model", "%s %s", r.Model, r.ModelVersion)
	add(r.Model != "", "gate", "%s at threshold %g", map[bool]string{true: "approved", false: "not approved"}[r.Approved], r.Threshold)
	add(r.Trial != "", r.Trial, "%s", map[string]string{
		"": "the answer and the fallback could not be compared", "agreed": "the shortcut would have agreed with the fallback", "disagreed": "the shortcut would have disagreed with the fallback",
	}[agreement(r.Agrees)])
	add(asked.Detail != "", "cause", "%s", asked.Detail)
	cost("asking", "request", r.Asking)
	cost("shortcut", "chat request", r.Shortcut)
	cost("fallback", "chat request", r.Fallback)
	add(r.Failed, "ending", "the branch did not succeed")
	add(asked.State != nil, "state", "%s", asked.State)
	writeTable(w, rows)
	for _, q := range asked.Questions {
		writeQuestion(w, q)
	}
}

func writeQuestion(w io.Writer, q journal.Question) {
	printf(w, "\n%s: %s\n", q.ID, q.Text)
	var rows [][]string
	for i := range max(len(q.Options), len(q.Probabilities)) {
		row := []string{"", "", "", fmt.Sprint("option ", i)}
		if i < len(q.Options) {
			row[3] = q.Options[i]
		}
		if i < len(q.Probabilities) {
			row[2] = fmt.Sprintf("%.3f", q.Probabilities[i])
		}
		if q.Index != nil && *q.Index == i {
			row[1], row[2] = "→", fmt.Sprintf("%.3f", q.Probability)
		}
		rows = append(rows, row)
	}
	if q.Index == nil {
		rows = append(rows, []string{"", "→", "", "no answer"})
	} else if len(rows) == 0 {
		rows = append(rows, []string{"", "→", fmt.Sprintf("%.3f", q.Probability), map[bool]string{true: fmt.Sprint("option ", *q.Index), false: "yes"}[q.Choice]})
	}
	writeTable(w, rows)
}
