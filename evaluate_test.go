package engine_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/modeltest"
)

const measuredDecisions = `
decision "holds" {
  statement "s" { question = "?" }
  approve { result = true }
  fallback { result = false }
}
decision "pick" {
  input "options" { type = list(string) }
  choice "c" {
    question = "?"
    options  = input.options
  }
  approve { result = true }
  fallback { result = false }
}`

type fields = map[string]any

// recorded gives the figures for cases with recorded answers.
func recorded(t *testing.T, decision string, cases []fields) []evaluate.Figures {
	var lines bytes.Buffer
	for _, c := range cases {
		_ = json.NewEncoder(&lines).Encode(c)
	}
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"flows/f.hcl": measuredDecisions, "cases.jsonl": lines.String()})
	report, err := open(t, dir).Evaluate(t.Context(), engine.Cases{Decision: decision, File: filepath.Join(dir, "cases.jsonl"), Recorded: true}, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	return report.Models
}

// spread makes a case for each answer that a histogram counts.
func spread(t *testing.T, name string, probability, count, correct int, one func(p float64, right bool) fields) (cases []fields) {
	table, _ := csv.NewReader(bytes.NewReader(modeltest.Data(t, name))).ReadAll()
	for _, row := range table[1:] {
		number := func(i int) float64 { n, _ := strconv.ParseFloat(row[i], 64); return n }
		for i := 0.0; i < number(count); i++ {
			cases = append(cases, one(number(probability), i < number(correct)))
		}
	}
	return cases
}

func TestEvalReproducesJevsPublishedFigures(t *testing.T) {
	t.Parallel()
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > 1e-7 {
			t.Errorf("%s is %.8f, not %v", what, got, want)
		}
	}
	f := recorded(t, "holds", spread(t, "jev-clinc150/gate-histogram.csv", 0, 1, 2, func(p float64, right bool) fields {
		return fields{"probability": p, "expected": right}
	}))[0]
	near("the gate's accuracy", f.Accuracy, 0.7191667)
	near("its mean confidence", f.Confidence, 0.7660042)
	near("its Brier score", f.Brier, 0.1910319)
	near("its log loss", f.LogLoss, 0.5736207)
	near("its calibration error", f.CalibrationError, 0.0468375)
	near("its AUROC", math.Round(*f.AUROC*1e5)/1e5, 0.66283)

	f = recorded(t, "pick", spread(t, "jev-clinc150/choice-bins.csv", 2, 1, 3, func(p float64, right bool) fields {
		return fields{"options": []string{"true", "false"}, "answer": "true", "probability": p, "expected": right}
	}))[0]
	near("the choices' accuracy", f.Accuracy, 0.9262667)
	near("their calibration error", f.CalibrationError, 0.0209370)

	var cases []fields
	for _, row := range modeltest.Rows[fields](t, "jev-clinc150/gate-rows.jsonl") {
		cases = append(cases, fields{"probability": row["noul"], "expected": row["label"]})
	}
	if f = recorded(t, "holds", cases)[0]; f.Approved != 149 || f.Errors != 17 {
		t.Errorf("the gate approves %d, %d of them wrongly", f.Approved, f.Errors)
	}
	cases = nil
	for _, row := range modeltest.Rows[fields](t, "jev-clinc150/choice-none-rows.jsonl") {
		choice := row["choice"].(string)
		cases = append(cases, fields{"options": []string{"other", choice + ": x"}, "answer": strings.Replace(choice, "oos", "none", 1), "probability": row["p"], "expected": "none"})
	}
	if f = recorded(t, "pick", cases)[0]; f.Accuracy != 0.71 || f.Errors != 18 {
		t.Errorf("none is picked in %v, and %d wrong options approved", f.Accuracy, f.Errors)
	}
}

func TestEvalReproducesLayasCounts(t *testing.T) {
	type row struct {
		Options  []string
		Gold     int
		Recorded map[string]struct {
			Choice int
			P      float64
		}
	}
	var cases []fields
	for _, model := range []string{"laya-typed-decisions", "laya-multilingual"} {
		for _, r := range modeltest.Rows[row](t, "laya-ui-choice/todo.jsonl") {
			cases = append(cases, fields{"model": model, "options": r.Options, "expected_index": r.Gold, "answer_index": r.Recorded[model].Choice, "probability": r.Recorded[model].P})
		}
	}
	got := ""
	for _, f := range recorded(t, "pick", cases) {
		got += fmt.Sprintf("%d approved, %d wrongly, %.0f right; ", f.Approved, f.Errors, f.Accuracy*70)
	}
	if got != "35 approved, 3 wrongly, 50 right; 53 approved, 18 wrongly, 41 right; " {
		t.Error(got)
	}
}
