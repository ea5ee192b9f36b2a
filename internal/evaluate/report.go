package evaluate

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
)

// Report is a decision's figures on each model. As JSON it is the output of `engine eval --json`.
type Report struct {
	Decision    string    `json:"decision"`
	Fingerprint string    `json:"fingerprint"`
	Models      []Figures `json:"models"`
}

// Limits are what every model must meet. A nil one is not tested.
type Limits struct{ MaxError, MinAccuracy, MinApproved, MaxCalibrationError, MaxFlipped *float64 }

// Breaches lists the limits that a model does not meet.
func (r *Report) Breaches(l Limits) (breaches []string) {
	for _, f := range r.Models {
		test := func(what string, got float64, limit *float64, isMost bool) {
			if limit != nil && (isMost && got > *limit || !isMost && got < *limit) {
				breaches = append(breaches, fmt.Sprintf("%s: %s is %.4g, and the limit is %g", f.Model, what, got, *limit))
			}
		}
		if f.Approved > 0 { // what approves nothing makes no error
			test("the upper bound on errors among approvals", f.ErrorBound, l.MaxError, true)
		}
		test("the accuracy", f.Accuracy, l.MinAccuracy, false)
		test("the share approved", f.Coverage, l.MinApproved, false)
		test("the calibration error", f.scores().CalibrationError, l.MaxCalibrationError, true)
		test("the share of answers that change in reverse", float64(f.Flipped)/float64(max(1, f.Reversed)), l.MaxFlipped, true)
	}
	return breaches
}

// Percent writes a share.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Table gives a header, and a row for each model.
func (r *Report) Table() [][]string {
	table := [][]string{{"model", "cases", "threshold", "accuracy", "approved", "errors", "error at most", "calibration error", "flips in reverse", "median", "p95", "tokens", "cost"}}
	for _, f := range r.Models {
		given := func(known bool, format string, args ...any) string {
			if !known {
				return "-"
			}
			return fmt.Sprintf(format, args...)
		}
		table = append(table, []string{
			f.Model, fmt.Sprint(f.Cases), fmt.Sprint(f.Threshold), Percent(f.Accuracy), fmt.Sprintf("%d (%s)", f.Approved, Percent(f.Coverage)),
			fmt.Sprint(f.Errors), given(f.Approved > 0, "%s", Percent(f.ErrorBound)), given(f.Scores != nil, "%.3f", f.scores().CalibrationError),
			given(f.Reversed > 0, "%d of %d", f.Flipped, f.Reversed), given(f.Median > 0, "%s", milliseconds(f.Median)), given(f.Median > 0, "%s", milliseconds(f.Slowest)),
			given(f.Tokens > 0, "%d", f.Tokens), given(f.Dollars > 0, "$%.4f", f.Dollars),
		})
	}
	return table
}

func milliseconds(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.2g ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

//go:embed page.html
var pageSource string

// plot is one chart, with a series of points for each model. Both axes run from 0.
type plot struct {
	Title, Note, X, Y string
	Top               float64 // of the y axis
	Diagonal          bool
	Series            [][]mark
}

type mark struct {
	X, Y, Radius float64 // in the chart's own units, of which an axis has 300
	Label        string
}

func (p *plot) mark(series int, x, y, radius float64, format string, args ...any) {
	p.Series[series] = append(p.Series[series], mark{math.Round(3000*x) / 10, math.Round(3000*(1-y/p.Top)) / 10, radius, fmt.Sprintf(format, args...)})
}

// WriteHTML writes one page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error {
	reliability := &plot{
		Title: "Reliability", Note: "Points below the line are overconfident.", X: "stated probability", Y: "share right", Top: 1, Diagonal: true,
		Series: make([][]mark, len(r.Models)),
	}
	risks := &plot{
		Title: "Risk against coverage", Note: "Each point is a threshold. Lower and further right is better.", X: "share approved", Y: "errors among approvals", Top: 0.04,
		Series: make([][]mark, len(r.Models)),
	}
	for _, f := range r.Models {
		for _, p := range f.Curve {
			risks.Top = max(risks.Top, math.Ceil(25*float64(p.Errors)/float64(p.Approved))/25)
		}
	}
	for i, f := range r.Models {
		for _, bin := range f.scores().Bins {
			reliability.mark(i, bin.Probability, bin.Accuracy, 2+math.Round(8*math.Sqrt(float64(bin.Count)/float64(f.Cases))), "%s: %d answers near %.2f, %s right", f.Model, bin.Count, bin.Probability, Percent(bin.Accuracy))
		}
		for _, p := range f.Curve {
			risks.mark(i, float64(p.Approved)/float64(f.Cases), float64(p.Errors)/float64(p.Approved), max(2, 7-float64(len(f.Curve))), "%s above %g: %d approved, %d wrong", f.Model, p.Threshold, p.Approved, p.Errors)
		}
	}
	page, err := template.New("").Funcs(template.FuncMap{
		"tick":   func(quarter int, top float64) string { return fmt.Sprintf("%.0f%%", 25*float64(quarter)*top) },
		"along":  func(quarter int) int { return 75 * quarter },
		"up":     func(quarter int) int { return 300 - 75*quarter },
		"colour": func(series int) int { return series % 6 },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Report": r, "Table": r.Table(), "Plots": []*plot{reliability, risks}})
}
