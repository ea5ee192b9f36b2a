package liveview

import (
	"bytes"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/engine/engine/report"
)

// inline is the display for terminals: the progress stays under what has been printed.
type inline struct {
	out     *os.File
	program *tea.Program
	palette palette
	ended   chan struct{}
}

func startInline(out *os.File) *inline {
	colours := palette{enabled: os.Getenv("NO_COLOR") == ""}
	model := &progress{palette: colours, running: map[int]activity{}}
	model.width, model.height, _ = term.GetSize(out.Fd()) // bubbletea's own report may come after the first updates
	// With no input bubbletea neither enters raw mode nor queries the terminal.
	program := tea.NewProgram(model, tea.WithInput(nil), tea.WithOutput(visibleCursor{out}),
		tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	display := &inline{out: out, program: program, palette: colours, ended: make(chan struct{})}
	go func() {
		defer close(display.ended)
		_, _ = program.Run() // a broken terminal is no reason to stop the suite
	}()
	return display
}

func (d *inline) update(update report.Update) {
	d.program.Send(update)
	if update.Kind == report.Finished {
		word, rest, _ := strings.Cut(update.Result.Text(), " ")
		d.print(d.palette.status(update.Result.Status, word) + " " + rest)
	}
}

// print sends a row at a time, because bubbletea garbles a text that is taller than the screen.
func (d *inline) print(text string) {
	width, _, _ := term.GetSize(d.out.Fd())
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		for _, row := range wrap(line, width) {
			d.program.Println(row)
		}
	}
}

func (d *inline) close() {
	d.program.Send(closing{})
	<-d.ended
}

// wrap breaks a line into rows that fit the width, and hangs later rows under the first.
func wrap(line string, width int) []string {
	const hang = "  "
	text := strings.TrimLeft(line, " ")
	if text == "" {
		return []string{" "} // bubbletea drops an empty row
	}
	indent := line[:min(len(line)-len(text), width/2)]
	rows := strings.Split(ansi.Wrap(text, width-len(indent)-len(hang)-1, ""), "\n")
	for i := range rows {
		rows[i] = indent + hang[:min(i, 1)*len(hang)] + rows[i]
	}
	return rows
}

// visibleCursor keeps bubbletea from hiding the cursor, which would stay hidden in the shell
// if the process were killed or suspended.
type visibleCursor struct{ *os.File }

func (v visibleCursor) Write(p []byte) (int, error) {
	if _, err := v.File.Write(bytes.ReplaceAll(p, []byte(ansi.HideCursor), nil)); err != nil {
		return 0, err
	}
	return len(p), nil
}
