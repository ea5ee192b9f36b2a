package console

import (
	"fmt"
	"io"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/thresholds"
)

const mostMistakesShown = 20

// WriteEvaluation prints the models side by side, and then the wrong approvals.
func WriteEvaluation(w io.Writer, report *engine.Evaluation) {
	writeTable(w, report.Table())
	printf(w, "\n\"error at most\" bounds the share of wrong approvals at 95%% confidence.\n")
	for _, f := range report.Models {
		if f.Failed > 0 {
			printf(w, "\n%s gave no answer to %s, so its figures are too low: %s\n", f.Model, Count(f.Failed, "case"), f.Failure)
		}
		if f.Refused > 0 {
			printf(w, "\n%s refused %s, which would take the fallback: %s\n", f.Model, Count(f.Refused, "case"), f.Refusal)
		}
		if len(f.Wrong) == 0 {
			continue
		}
		printf(w, "\nWrong approvals of %s\n", f.Model)
		rows := [][]string{{"", "line", "answer", "probability", "expected", "state"}}
		for _, m := range f.Wrong[:min(len(f.Wrong), mostMistakesShown)] {
			rows = append(rows, []string{"", fmt.Sprint(m.Line), fmt.Sprintf("%.40s", m.Answer), fmt.Sprintf("%.3g", m.Probability), fmt.Sprintf("%.40s", m.Expected), fmt.Sprintf("%.100s", m.State)})
		}
		if writeTable(w, rows); len(f.Wrong) > mostMistakesShown {
			printf(w, "  and %d more; --json and --html list all\n", len(f.Wrong)-mostMistakesShown)
		}
	}
}

// WriteCalibration says for each model what was locked, or what is lacking.
func WriteCalibration(w io.Writer, findings []engine.Calibration) {
	for _, f := range findings {
		switch limit := evaluate.Percent(f.MaxError); {
		case f.Found:
			printf(w, "%s: threshold %g approves %d of %s (%s) with %d wrong, so errors are at most %s at 95%% confidence. Written to %s.\n",
				f.Model, f.Threshold, f.Approved, Count(f.Cases, "case"), evaluate.Percent(float64(f.Approved)/float64(f.Cases)), f.Errors, limit, thresholds.FileName)
		case f.Revoked:
			printf(w, "%s: no threshold keeps errors under %s, so the one in %s is now 1, and nothing is approved. Reword the question or use another model, and calibrate again.\n", f.Model, limit, thresholds.FileName)
		case f.Answered == 0:
			printf(w, "%s: it answered none of the %s that reached it, so it has no threshold to find.\n", f.Model, Count(f.Cases, "case"))
		case f.MoreCases > 0:
			printf(w, "%s: these cases are too few to bound errors at %s. It needs about %s like them. Its threshold is unchanged.\n", f.Model, limit, Count(f.MoreCases, "more case"))
		default:
			printf(w, "%s: no threshold keeps errors under %s, and more cases would not help. Its threshold is unchanged; reword the question, use another model, or switch the decision off.\n", f.Model, limit)
		}
	}
}
