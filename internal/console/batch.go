package console

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/terminal"
)

// Bar shows progress on standard error: in place on a terminal, and elsewhere as a line now and then.
type Bar struct {
	mu             sync.Mutex
	inPlace, drawn bool
	label          string
	done           int
	started, shown time.Time
}

// NewBar starts a bar. It is drawn in place only if nothing else is being written to the terminal.
func NewBar(alone bool) *Bar {
	return &Bar{inPlace: alone && isatty.IsTerminal(os.Stderr.Fd()) && os.Getenv("TERM") != "dumb", shown: time.Now()}
}

// Step counts one more of a total. A new label starts the count anew.
func (b *Bar) Step(label string, total int) {
	const width = 24
	b.mu.Lock()
	defer b.mu.Unlock()
	if label != b.label {
		b.label, b.done, b.started = label, 0, time.Now()
	}
	pause := 10 * time.Second
	if b.done++; b.inPlace {
		pause = time.Second / 10
	}
	if b.done == total {
		b.clear()
	}
	if b.done >= total || time.Since(b.shown) < pause {
		return
	}
	b.shown, b.drawn = time.Now(), b.inPlace
	left := time.Duration(float64(time.Since(b.started)) * float64(total-b.done) / float64(b.done)).Round(time.Second)
	text := fmt.Sprintf("%d of %d %.24s, about %v left", b.done, total, terminal.Plain(label), left)
	if filled := width * b.done / total; b.inPlace {
		fmt.Fprintf(os.Stderr, "\r\x1b[K%s%s %s\r", strings.Repeat("█", filled), strings.Repeat("░", width-filled), text)
	} else {
		fmt.Fprintln(os.Stderr, text)
	}
}

// Clear erases the bar until the next step.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
}

func (b *Bar) clear() {
	if b.drawn {
		b.drawn = false
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// BatchView shows a batch's progress, and the rows that did not succeed.
type BatchView struct {
	bar      *Bar
	file     string
	reported int
}

// mostRowsReported keeps a batch in which all rows fail from burying its summary.
const mostRowsReported = 100

// NewBatchView takes the name of the file of inputs, and whether the results go to standard output.
func NewBatchView(file string, toStdout bool) *BatchView {
	return &BatchView{bar: NewBar(!toStdout || !isatty.IsTerminal(os.Stdout.Fd())), file: file}
}

// Observe takes the next row's result.
func (v *BatchView) Observe(row *engine.RowResult, so *engine.BatchSummary) {
	if row.Status != engine.OK {
		if v.reported++; v.reported <= mostRowsReported {
			v.bar.Clear()
			printf(os.Stderr, "%s:%d: %s\n", v.file, row.Line, row.Message)
		}
	}
	v.bar.Step("rows", so.Rows)
}

// Close erases the progress.
func (v *BatchView) Close() {
	if v.bar.Clear(); v.reported > mostRowsReported {
		printf(os.Stderr, "and %d more, which the results name\n", v.reported-mostRowsReported)
	}
}

// BatchSummary is the closing text of a batch.
func BatchSummary(s *engine.BatchSummary) string {
	statuses := map[string]int{"invalid": s.Invalid}
	for status, n := range s.Statuses {
		statuses[string(status)] = n
	}
	maps.DeleteFunc(statuses, func(_ string, n int) bool { return n == 0 })
	var out strings.Builder
	fmt.Fprintf(&out, "%d of %s in %.1f s: %s", s.Done, Count(s.Rows, "row"), s.Seconds, cmp.Or(tally(statuses), "none finished"))
	if s.Resumed > 0 {
		fmt.Fprintf(&out, " (%d had finished before)", s.Resumed)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Shortcuts)) {
		shortcut := s.Shortcuts[name]
		if fmt.Fprintf(&out, "\n  %s: %s taken", name, Count(shortcut.Taken, "shortcut")); len(shortcut.Fallbacks) > 0 {
			fmt.Fprintf(&out, "; fallbacks: %s", tally(shortcut.Fallbacks))
		}
	}
	u := s.Usage
	fmt.Fprintf(&out, "\n  cost: %s (%d tokens", Count(u.DecisionRequests, "decision request"), s.DecisionTokens)
	if s.DecisionDollars > 0 {
		fmt.Fprintf(&out, ", about $%.4f", s.DecisionDollars)
	}
	fmt.Fprintf(&out, "), %s (%d tokens)", Count(u.ChatRequests, "chat request"), u.ChatInputTokens+u.ChatOutputTokens)
	if s.Interrupted {
		out.WriteString("\nThe batch stopped early. The same command with --resume goes on from here.")
	}
	return out.String()
}
