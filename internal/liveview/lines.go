package liveview

import (
	"fmt"
	"io"
	"strings"

	"github.com/engine/engine/internal/terminal"
	"github.com/engine/engine/report"
)

// lines is the display for logs and pipes.
type lines struct {
	out    io.Writer
	titles titles
}

func (l *lines) update(update report.Update) {
	switch update.Kind {
	case report.Selected:
		l.titles = update.Titles
	case report.Started:
		l.printFor(update.Scenario, "START "+oneLine(l.titles.of(update.Scenario)))
	case report.Stepped:
		l.printFor(update.Scenario, "  "+oneLine(update.Text))
	case report.Finished:
		l.printFor(update.Scenario, update.Result.Text())
	}
}

// printFor starts every line with the scenario's number, since scenarios may run in parallel.
func (l *lines) printFor(scenario int, text string) {
	prefix := fmt.Sprintf("[%d/%d] ", scenario+1, len(l.titles))
	l.print(prefix + strings.ReplaceAll(text, "\n", "\n"+prefix))
}

func (l *lines) print(text string) {
	fmt.Fprintln(l.out, text)
}

func (*lines) close() {}

// oneLine makes text safe to print, and turns each run of white space into one space.
func oneLine(text string) string {
	return terminal.Plain(strings.Join(strings.Fields(text), " "))
}
