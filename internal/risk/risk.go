// Package risk holds the statistics of approving answers by their probability.
package risk

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"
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

// mostCases is where [Needed] gives up.
const mostCases = 10_000_000

// Needed is the number of approvals that bound the error at maxError, if errors
// keep coming at the given rate. It is 0 if no practical number does.
func Needed(rate, maxError, doubt float64) int {
	bounded := func(n int) bool { return UpperBound(int(math.Round(rate*float64(n))), n, doubt) <= maxError }
	enough := 1
	for ; !bounded(enough); enough *= 2 {
		if rate >= maxError || enough > mostCases {
			return 0
		}
	}
	return enough/2 + sort.Search(enough-enough/2, func(i int) bool { return bounded(enough/2 + i) })
}

// Bins is the number of equal bins in a reliability diagram.
const Bins = 15

// Bin sums up the answers whose probability lies in one range, its upper edge included.
type Bin struct {
	Count       int     `json:"count"`
	Probability float64 `json:"probability"` // their mean
	Accuracy    float64 `json:"accuracy"`
}

// Reliability gives the bins that are not empty, and the expected calibration error over them.
func Reliability(samples []Sample) (bins []Bin, calibrationError float64) {
	var sums [Bins]Bin
	for _, s := range samples {
		const slack = 1e-9 // 0.6 lies on an edge, however it was rounded
		bin := &sums[max(0, int(math.Ceil(s.Probability*Bins-slack))-1)]
		bin.Count++
		if bin.Probability += s.Probability; s.Right {
			bin.Accuracy++
		}
	}
	for _, sum := range sums {
		if n := float64(sum.Count); n > 0 {
			calibrationError += math.Abs(sum.Accuracy-sum.Probability) / float64(len(samples))
			bins = append(bins, Bin{Count: sum.Count, Probability: sum.Probability / n, Accuracy: sum.Accuracy / n})
		}
	}
	return bins, calibrationError
}
