package liveview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/engine/engine/report"
)

// progress is the bubbletea model: the running scenarios and a count of the finished ones.
type progress struct {
	palette       palette
	width, height int
	titles        titles
	running       map[int]activity
	finished      int
	notPassed     int
	closed        bool
}

type activity struct {
	step   string
	asking bool
}

// closing tells the model to erase itself and quit.
type closing struct{}

func (*progress) Init() tea.Cmd { return nil }

func (p *progress) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = message.Width, message.Height
	case report.Update:
		p.apply(message)
	case closing:
		p.closed = true
		return p, tea.Quit
	}
	return p, nil
}

func (p *progress) apply(update report.Update) {
	switch update.Kind {
	case report.Selected:
		p.titles = update.Titles
	case report.Started, report.Stepped:
		p.running[update.Scenario] = activity{step: oneLine(update.Text)}
	case report.Asking, report.Answered:
		if current, ok := p.running[update.Scenario]; ok {
			p.running[update.Scenario] = activity{step: current.step, asking: update.Kind == report.Asking}
		}
	case report.Finished:
		delete(p.running, update.Scenario)
		p.finished++
		if update.Result.Status != report.Passed {
			p.notPassed++
		}
	}
}

func (p *progress) View() tea.View {
	view := tea.View{DisableBracketedPasteMode: true}
	if !p.closed {
		rows := append(p.runningRows(), p.countRow())
		for i, row := range rows {
			// The last columns stay free, as terminals disagree about the width of emoji.
			rows[i] = ansi.Truncate(row, p.width-2, "…")
		}
		view.SetContent(strings.Join(rows, "\n"))
	}
	return view
}

// runningRows shows as many scenarios as leave a row for the count and one for printing.
func (p *progress) runningRows() []string {
	const rowsEach = 2
	var rows []string
	for _, scenario := range slices.Sorted(maps.Keys(p.running)) {
		if len(rows)+rowsEach > p.height-2 {
			break
		}
		latest := p.palette.quiet(cmp.Or(p.running[scenario].step, "starting"))
		if p.running[scenario].asking {
			latest = asking
		}
		rows = append(rows, "▸ "+oneLine(p.titles.of(scenario)), "  "+latest)
	}
	return rows
}

func (p *progress) countRow() string {
	if len(p.titles) == 0 {
		return "starting"
	}
	row := fmt.Sprintf("%d/%d done, %d running", p.finished, len(p.titles), len(p.running))
	if p.notPassed > 0 {
		row += ", " + p.palette.status(report.Failed, fmt.Sprintf("%d not passed", p.notPassed))
	}
	return row
}
