package risk_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/engine/engine/internal/risk"
)

func TestUpperBoundsAreExact(t *testing.T) {
	for _, c := range []struct {
		errors, n int
		want      float64
	}{{0, 30, 0.095034}, {0, 59, 0.049508}, {1, 100, 0.046560}, {5, 200, 0.051843}, {10, 100, 0.163718}, {0, 0, 1}, {3, 3, 1}} {
		if got := risk.UpperBound(c.errors, c.n, risk.Doubt); math.Abs(got-c.want) > 5e-7 {
			t.Errorf("%+v: got %f", c, got)
		}
	}
}

func TestCasesNeeded(t *testing.T) {
	for limit, needed := range map[float64][4]int{0.1: {29, 46, 61, 103}, 0.05: {59, 93, 124, 208}, 0.02: {149, 236, 313, 523}, 0.01: {299, 473, 628, 1049}} {
		for i, errors := range []int{0, 1, 2, 5} {
			if n := needed[i]; risk.UpperBound(errors, n, risk.Doubt) > limit || risk.UpperBound(errors, n-1, risk.Doubt) <= limit {
				t.Errorf("%d errors at %v do not need exactly %d cases", errors, limit, n)
			}
		}
		if got := risk.Needed(limit, risk.Doubt); got != needed[0] {
			t.Errorf("%v needs %d cases, not %d", limit, needed[0], got)
		}
	}
}

// Probabilities are uniform, and a model is wrong with a chance that is linear in them, so the true error of any threshold is known.
func TestTheBoundFailsInAtMostOneOfTwentyCalibrations(t *testing.T) {
	const calibrations, limit = 1000, 0.05
	for name, model := range map[string]struct {
		floor, slope float64
		cases        int
		leastFound   int
	}{
		"overconfident":               {0, 0.4, 2000, 400},
		"few cases":                   {0, 0.1, 300, 400},
		"just over the limit, always": {0.0505, 0, 2000, 0},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		found, failed := 0, 0
		samples := make([]risk.Sample, model.cases)
		for range calibrations {
			for i := range samples {
				p := random.Float64()
				samples[i] = risk.Sample{Probability: p, Right: random.Float64() >= model.floor+model.slope*(1-p)}
			}
			if point, ok := risk.Calibrate(risk.Curve(samples, 0), limit, risk.Doubt); ok {
				if found++; model.floor+model.slope*(1-point.Threshold)/2 > limit {
					failed++
				}
			}
		}
		if t.Logf("%s: %d thresholds found, %d of them over the limit", name, found, failed); failed > calibrations/20 || found < model.leastFound {
			t.Fail()
		}
	}
}
