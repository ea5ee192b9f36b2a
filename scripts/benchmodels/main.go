// Command benchmodels prints the table of docs/accuracy.md. Run it with `make bench-models`,
// which sets ENGINE_BINARY, MINILM, OLLAMA_URL and OLLAMA_MODEL.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
)

const (
	maxError  = "0.05"
	slowModel = "logprobs"
	header    = `| Data | Model | Calibrated on | Threshold | Reported on | Accuracy | Approved | Wrong | Error bound | Out of scope, approved | No answer | Median |
|---|---|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|`
)

type calibration struct{ Found bool }

type evaluation struct {
	Threshold, Accuracy                      float64
	Cases, Approved, Errors, Failed, Refused int
	ShareApproved                            float64              `json:"share_approved"`
	ErrorBound                               float64              `json:"error_upper_bound"`
	MedianMS                                 float64              `json:"median_ms"`
	WrongApprovals                           []struct{ Line int } `json:"wrong_approvals"`
}

func main() {
	if err := printTable(os.Getenv("ENGINE_TESTDATA")); err != nil {
		log.Fatal(err)
	}
}

func printTable(data string) error {
	elements, elementsErr := elementChoices(data)
	intents, intentsErr := clinc150(data)
	if err := errors.Join(elementsErr, intentsErr); err != nil {
		return fmt.Errorf("set ENGINE_TESTDATA to the folder with the data: %w", err)
	}
	folder, err := os.MkdirTemp("", "benchmodels")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := project(folder).create(); err != nil {
		return err
	}
	fmt.Println(header)
	for _, set := range []dataset{elements, intents} {
		for _, model := range []string{"match", "minilm", slowModel} {
			if err := printRow(project(folder), set, model); err != nil {
				return err
			}
		}
	}
	return nil
}

// printRow calibrates first, so that eval finds the threshold in the lock file, as a run would.
func printRow(p project, set dataset, model string) error {
	if model == slowModel && set.slowSample > 0 {
		set.calibration, set.report = sample(set.calibration, set.slowSample), sample(set.report, set.slowSample)
	}
	calibrated, err := measure[calibration](p, model, set.calibration, "calibrate", set.decision, "--max-error", maxError)
	if err != nil {
		return err
	}
	got, err := measure[evaluation](p, model, set.report, "eval", set.decision, "--no-reverse")
	if err != nil {
		return err
	}
	threshold := fmt.Sprintf("%.4g", got.Threshold)
	if !calibrated.Found {
		threshold = "None bounded; " + threshold
	}
	bound := "–"
	if got.Approved > 0 {
		bound = percent(got.ErrorBound)
	}
	fmt.Printf("| %s | `%s` | %d | %s | %d | %s | %d (%s) | %d | %s | %s | %d | %.2f ms |\n",
		set.name, model, len(set.calibration), threshold, got.Cases, percent(got.Accuracy), got.Approved, percent(got.ShareApproved),
		got.Errors, bound, outOfScope(set.report, got), got.Failed+got.Refused, got.MedianMS)
	return nil
}

// outOfScope tells how many of the cases with no right option were approved.
func outOfScope(cases []labelledCase, got evaluation) string {
	var all, approved int
	for _, c := range cases {
		if c.Expected < 0 {
			all++
		}
	}
	for _, wrong := range got.WrongApprovals {
		if cases[wrong.Line-1].Expected < 0 {
			approved++
		}
	}
	if all == 0 {
		return "–"
	}
	return fmt.Sprintf("%d of %d", approved, all)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
