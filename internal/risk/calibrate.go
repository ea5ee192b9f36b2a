package risk

import (
	"math"
	"slices"
)

// Point is what one threshold lets through.
type Point struct {
	Threshold float64 `json:"threshold"`
	Approved  int     `json:"approved"`
	Errors    int     `json:"errors"`
}

// Curve gives a Point for each threshold of a fixed grid, from the strictest down
// to least. It leaves out those that approve no more than a stricter one.
func Curve(samples []Sample, least float64) (curve []Point) {
	grid := []float64{0.9999, 0.999, 0.995}
	for percent := 99.0; percent > 0 && percent/100 >= least; percent-- {
		grid = append(grid, percent/100)
	}
	for _, threshold := range grid {
		point := Point{Threshold: threshold}
		for _, s := range samples {
			if s.Probability > threshold {
				if point.Approved++; !s.Right {
					point.Errors++
				}
			}
		}
		if point.Approved > 0 && (len(curve) == 0 || point.Approved > curve[len(curve)-1].Approved) {
			curve = append(curve, point)
		}
	}
	return curve
}

// mostStarts bounds the walks of [Calibrate], each of which takes a share of the doubt.
const mostStarts = 4

// Calibrate finds the loosest point of a curve whose error is at most maxError, but for a chance of doubt.
//
// It is Learn-then-Test with fixed sequences: a walk goes from strict to loose,
// and stops at the first threshold that the exact binomial test cannot clear. A
// walk from the strictest would die on one early error, so up to four start at a
// half, a quarter and so on of the answers. The starts depend on no label.
func Calibrate(curve []Point, maxError, doubt float64) (best Point, found bool) {
	if len(curve) == 0 {
		return best, false
	}
	all, starts := curve[len(curve)-1].Approved, mostStarts
	for starts > 1 && all>>starts < Needed(maxError, doubt/float64(starts)) {
		starts--
	}
	doubt /= float64(starts)
	for walk := 1; walk <= starts; walk++ {
		size := max(all>>walk, Needed(maxError, doubt))
		first := slices.IndexFunc(curve, func(p Point) bool { return p.Approved >= size })
		for i := first; i >= 0 && i < len(curve) && UpperBound(curve[i].Errors, curve[i].Approved, doubt) <= maxError; i++ {
			if curve[i].Approved > best.Approved {
				best, found = curve[i], true
			}
		}
	}
	return best, found
}

// mostCases is where [Shortfall] gives up.
const mostCases = 10_000_000

// Shortfall estimates how many cases, beyond the given number, [Calibrate] needs if
// they are like those behind the curve. It is 0 if more would not help.
func Shortfall(curve []Point, cases int, maxError, doubt float64) int {
	grown := make([]Point, len(curve))
	for more := 1; more < mostCases; more += 1 + more/50 {
		growth := float64(cases+more) / float64(cases)
		for i, p := range curve {
			grown[i] = Point{Approved: int(float64(p.Approved)*growth + 1e-9), Errors: int(math.Round(float64(p.Errors) * growth))}
		}
		if _, found := Calibrate(grown, maxError, doubt); found {
			return more
		}
	}
	return 0
}
