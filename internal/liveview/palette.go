package liveview

import (
	"github.com/charmbracelet/x/ansi"

	"github.com/engine/engine/report"
)

// palette styles text with the terminal's own colours, or not at all.
type palette struct{ enabled bool }

func (p palette) status(status report.Status, text string) string {
	colour := ansi.Yellow
	switch status {
	case report.Passed:
		colour = ansi.Green
	case report.Failed:
		colour = ansi.Red
	case report.Error:
		colour = ansi.Magenta
	}
	return p.apply(ansi.Style{}.Bold().ForegroundColor(colour), text)
}

func (p palette) quiet(text string) string {
	return p.apply(ansi.Style{}.Faint(), text)
}

func (p palette) apply(style ansi.Style, text string) string {
	if !p.enabled {
		return text
	}
	return style.Styled(text)
}
