package report

import (
	"cmp"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/engine/engine/internal/interp"
)

//go:embed page.html page.css
var pageFiles embed.FS

// WriteHTML writes a concluded suite as one page that runs no script and loads nothing else.
func (s *Suite) WriteHTML(w io.Writer) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"answers":         answers,
		"assertionStatus": assertionStatus,
		"counts":          (*Suite).counts,
		"duration":        duration,
		"pngURL":          pngURL,
		"probability":     probability,
		"requests":        requests,
		"shortcutsTaken":  shortcutsTaken,
		"symbol":          symbol,
		"timestamp":       timestamp,
		"tokens":          tokens,
		"worstFirst":      worstFirst,
	}).ParseFS(pageFiles, "*")
	if err != nil {
		return fmt.Errorf("reading the report's template: %w", err)
	}
	var text strings.Builder
	if err := page.Execute(&text, s); err != nil {
		return fmt.Errorf("making the HTML report: %w", err)
	}
	return writePlain(w, text.String())
}

// worstFirst keeps the plans' order within each status.
func worstFirst(scenarios []Scenario) []Scenario {
	order := []Status{Failed, Error, Unverified, Skipped, Passed}
	return slices.SortedStableFunc(slices.Values(scenarios), func(a, b Scenario) int {
		return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
	})
}

func shortcutsTaken(decisions []interp.Decision) int {
	taken := 0
	for _, decision := range decisions {
		if decision.Branch == interp.Approve {
			taken++
		}
	}
	return taken
}

// pngURL is safe whatever the bytes are: the media type is fixed, and base64 has no markup.
func pngURL(png []byte) template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
}
