// Package liveview shows a suite's progress: in place on a terminal, and as plain lines elsewhere.
package liveview

import (
	"os"
	"sync"

	"github.com/mattn/go-isatty"

	"github.com/engine/engine/internal/terminal"
	"github.com/engine/engine/report"
)

const asking = "⚖️ Asking judge..."

// View shows one suite. It reads no input and leaves interrupts to its caller.
type View struct {
	mu      sync.Mutex
	out     *os.File
	display display
}

type display interface {
	update(report.Update)
	// print takes text that is safe to print.
	print(text string)
	close()
}

// New starts a view. Until Close, nothing else should write to the terminal that out leads to.
func New(out *os.File) *View {
	if isatty.IsTerminal(out.Fd()) && os.Getenv("TERM") != "dumb" && os.Getenv("CI") == "" {
		return &View{out: out, display: startInline(out)}
	}
	return &View{out: out, display: &lines{out: out}}
}

// Update shows news of the suite.
func (v *View) Update(update report.Update) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.display.update(update)
}

// Println prints a warning above the view. It is safe from any goroutine, also after Close.
func (v *View) Println(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.display.print(terminal.Plain(text))
}

// Close erases the progress and returns once all is written. What was printed stays.
func (v *View) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.display.close()
	v.display = &lines{out: v.out}
}

// titles are those of the selected scenarios.
type titles []string

func (t titles) of(scenario int) string {
	if scenario < 0 || scenario >= len(t) {
		return ""
	}
	return t[scenario]
}
