//go:build unix

package liveview_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/engine/engine/internal/liveview"
	"github.com/engine/engine/report"
)

const columns = 50

// onTerminal returns all that use makes a view send to a terminal. The variables are NAME=value.
func onTerminal(t *testing.T, use func(*liveview.View), variables ...string) string {
	t.Helper()
	for _, variable := range append([]string{"TERM=xterm-256color", "CI=", "NO_COLOR="}, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Cols: columns, Rows: 10}); err != nil {
		t.Fatal(err)
	}
	sent := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(screen) // ends with an error once the terminal is closed
		sent <- all
	}()
	use(liveview.New(terminal))
	terminal.Close()
	return strings.ReplaceAll(string(<-sent), "\r\n", "\n")
}

func TestPlainLinesOnADumbTerminalAndInCI(t *testing.T) {
	for _, variable := range []string{"TERM=dumb", "CI=true"} {
		if got := onTerminal(t, play, variable); got != playedAsLines {
			t.Errorf("%s:\n%s", variable, got)
		}
	}
}

func TestTerminalShowsProgressAndVerdicts(t *testing.T) {
	got := ansi.Strip(onTerminal(t, play))
	for _, want := range []string{
		"▸ Sign�[2J in", "click �]0;title�", "1/2 done, 1 running, 1 not passed", "FAILED Add a mug (1.5 s)", "Nothing was saved.",
		"✗ failed: The cart has a mug", "failed: expected 1 row, found 0", "PASSED Sign� in", "warning:�[2J slow",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestTerminalShowsAQuestionOnlyWhileInFlight(t *testing.T) {
	for last, want := range map[report.UpdateKind]bool{report.Asking: true, report.Answered: false, report.Stepped: false} {
		got := onTerminal(t, func(view *liveview.View) {
			view.Update(report.Update{Kind: report.Selected, Titles: []string{"First", "Second"}})
			view.Update(report.Update{Kind: report.Started, Scenario: 1})
			view.Update(report.Update{Kind: report.Asking, Scenario: 1})
			view.Update(report.Update{Kind: last, Scenario: 1})
			// One more scenario changes the height, and printing draws the whole frame at once.
			view.Update(report.Update{Kind: report.Started})
			view.Println("drawn")
			view.Close()
		})
		_, frame, found := strings.Cut(ansi.Strip(got), "First")
		if !found || strings.Contains(frame, "⚖️ Asking judge...") != want {
			t.Errorf("after update %d: %q", last, got)
		}
	}
}

func TestTerminalIsNeitherQueriedNorReconfigured(t *testing.T) {
	got := onTerminal(t, play)
	// What remains after cursor moves, erasing, colours, line wrapping and showing the cursor.
	drawing := regexp.MustCompile(`\x1b(\[[0-9;]*[A-MPXabdm@]|M|\[\?7[hl]|\[\?25h)`)
	if rest := drawing.ReplaceAllString(got, ""); strings.Contains(rest, "\x1b") {
		t.Errorf("got %q", rest)
	}
}

func TestNoColor(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[[0-9;]+m`)
	if got := onTerminal(t, play); !colour.MatchString(got) {
		t.Errorf("no colour by default: %q", got)
	}
	if got := onTerminal(t, play, "NO_COLOR=yes"); colour.MatchString(got) {
		t.Errorf("colour despite NO_COLOR: %q", got)
	}
}

func TestLongLinesFitTheWidth(t *testing.T) {
	got := onTerminal(t, func(view *liveview.View) {
		view.Update(report.Update{Kind: report.Selected, Titles: []string{strings.Repeat("語", 90)}})
		view.Update(report.Update{Kind: report.Started})
		view.Println(strings.Repeat("長", 90))
		view.Close()
	})
	if strings.Count(got, "長") != 90 || !strings.Contains(got, "語…") {
		t.Errorf("a printed line should wrap, and a running title be cut: %q", got)
	}
	for _, run := range regexp.MustCompile(`\p{Han}+`).FindAllString(got, -1) {
		if ansi.StringWidth(run) > columns {
			t.Errorf("too wide: %s", run)
		}
	}
}

func TestNoWarningIsLostOnATerminal(t *testing.T) {
	if got := onTerminal(t, warnWhileClosing); strings.Count(got, "warning") != 20 {
		t.Errorf("got %q", got)
	}
}
