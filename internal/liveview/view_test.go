package liveview_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine/internal/liveview"
	"github.com/engine/engine/report"
)

var failed = report.Scenario{Title: "Add a mug", Status: report.Failed, Reason: "Nothing was saved.", Seconds: 1.5, Outcomes: []report.Outcome{
	{Text: "The cart has a mug", Status: report.Failed, Assertions: []report.Assertion{{Text: "expected 1 row, found 0"}}},
}}

// play runs two scenarios in parallel, with terminal commands in each text, and closes the view.
func play(view *liveview.View) {
	for _, update := range []report.Update{
		{Kind: report.Selected, Titles: []string{"Add a mug", "Sign\x1b[2J\nin"}},
		{Kind: report.Started},
		{Kind: report.Started, Scenario: 1},
		{Kind: report.Asking},
		{Kind: report.Answered},
		{Kind: report.Stepped, Scenario: 1, Text: "click\r\n\x1b]0;title\a"},
		{Kind: report.Finished, Result: failed},
		{Kind: report.Finished, Scenario: 1, Result: report.Scenario{Title: "Sign\u009b in", Status: report.Passed}},
	} {
		view.Update(update)
	}
	view.Println("warning:\x1b[2J slow")
	view.Close()
}

const playedAsLines = `[1/2] START Add a mug
[2/2] START Sign�[2J in
[2/2]   click �]0;title�
[1/2] FAILED Add a mug (1.5 s)
[1/2]   Nothing was saved.
[1/2]   ✗ failed: The cart has a mug
[1/2]       failed: expected 1 row, found 0
[2/2] PASSED Sign� in (0.0 s)
warning:�[2J slow
`

// logged returns what use makes a view write to a file.
func logged(t *testing.T, use func(*liveview.View)) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	use(liveview.New(file))
	text, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPlainLinesWithoutATerminal(t *testing.T) {
	if got := logged(t, play); got != playedAsLines {
		t.Errorf("got:\n%s\nwant:\n%s", got, playedAsLines)
	}
}

// warnWhileClosing prints 20 warnings from as many goroutines.
func warnWhileClosing(view *liveview.View) {
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { view.Println("warning") })
	}
	view.Close()
	group.Wait()
	view.Close()
}

func TestNoWarningIsLostInALog(t *testing.T) {
	if got := logged(t, warnWhileClosing); got != strings.Repeat("warning\n", 20) {
		t.Errorf("got %q", got)
	}
}
