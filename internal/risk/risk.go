// Package risk holds the statistics of approving answers by their probability.
package risk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// Doubt is the chance that a stated bound does not hold: the confidence is 95%.
const Doubt = 0.05

// Sample is an answer's probability, and whether the answer was right.
type Sample struct {
	Probability float64
	Right       bool
}

// UpperBound is the one-sided Clopper-Pearson bound on an error rate.
func UpperBound(errors, n int, doubt float64) float64 {
	if errors >= n {
		return 1
	}
	return mathext.InvRegIncBeta(float64(errors+1), float64(n-errors), 1-doubt)
}

// Needed is the fewest approvals, with no error among them, that bound the error at maxError.
func Needed(maxError, doubt float64) int {
	return int(math.Ceil(math.Log(doubt) / math.Log1p(-maxError)))
}

// Bins is the number of equal bins in a reliability diagram.
const Bins = 15

// Bin sums up the answers whose probability lies in one range, its upper edge included.
type Bin struct {
	Count       int     `json:"count"`
	Probability float64 `json:"probability"` // their mean
	Accuracy    float64 `json:"accuracy"`
}

// Scores tell how well probabilities fit the share of answers that are right.
type Scores struct {
	Confidence float64 `json:"mean_confidence"`
	// CalibrationError is the expected one, over the bins.
	CalibrationError float64 `json:"calibration_error"`
	Brier            float64 `json:"brier"`
	LogLoss          float64 `json:"log_loss"`
	// AUROC is the chance that a right answer is surer than a wrong one. It is nil unless there are both.
	AUROC *float64 `json:"auroc"`
	Bins  []Bin    `json:"bins"` // those that are not empty
}

// Score gives nil for no samples.
func Score(samples []Sample) *Scores {
	if len(samples) == 0 {
		return nil
	}
	const (
		slack = 1e-9 // 0.6 lies on an edge, however it was rounded
		floor = 1e-15
	)
	var scores Scores
	var sums [Bins]Bin
	n := float64(len(samples))
	for _, s := range samples {
		bin, ofTruth := &sums[max(0, int(math.Ceil(s.Probability*Bins-slack))-1)], 1-s.Probability
		if bin.Count, bin.Probability = bin.Count+1, bin.Probability+s.Probability; s.Right {
			bin.Accuracy, ofTruth = bin.Accuracy+1, s.Probability
		}
		scores.Confidence += s.Probability / n
		scores.Brier += (1 - ofTruth) * (1 - ofTruth) / n
		scores.LogLoss -= math.Log(max(ofTruth, floor)) / n
	}
	for _, sum := range sums {
		if count := float64(sum.Count); count > 0 {
			scores.CalibrationError += math.Abs(sum.Accuracy-sum.Probability) / n
			scores.Bins = append(scores.Bins, Bin{Count: sum.Count, Probability: sum.Probability / count, Accuracy: sum.Accuracy / count})
		}
	}
	scores.AUROC = auroc(samples)
	return &scores
}

func auroc(samples []Sample) *float64 {
	probabilities, right := make([]float64, len(samples)), make([]bool, len(samples))
	for i, s := range samples {
		probabilities[i], right[i] = s.Probability, s.Right
	}
	if !slices.Contains(right, true) || !slices.Contains(right, false) {
		return nil
	}
	stat.SortWeightedLabeled(probabilities, right, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, probabilities, right, nil)
	return new(integrate.Trapezoidal(falsePositives, truePositives))
}
