package evaluate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/risk"
	"github.com/engine/engine/internal/thresholds"
)

// Finding is what calibration found for one model.
type Finding struct {
	thresholds.Entry
	Found bool `json:"found"`
	// Answered counts the cases that some threshold would approve.
	Answered int `json:"answered"`
	// Revoked is true if the cases refute a threshold that was locked, which is now 1.
	Revoked bool `json:"revoked"`
	// MoreCases estimates how many more it needs, if no threshold was found. It is 0 if more would not help.
	MoreCases int `json:"more_cases"`
}

// Calibrate finds each model's loosest threshold with a bounded error. Live models form a chain: each gets
// the cases that those before it left undecided, as in a run, and they share the chance that a bound fails.
func (r Runner) Calibrate(ctx context.Context, d *dsl.Decision, subjects []Subject, maxError float64) ([]Finding, error) {
	least := 0.0
	if slices.ContainsFunc(d.Questions, func(q *dsl.Question) bool { return q.Options == nil }) {
		least = 0.5 // below that, the model believes the statement false
	}
	findings, curves, answering := make([]Finding, len(subjects)), make([][]risk.Point, len(subjects)), 0
	var left []Case
	for i, s := range subjects {
		if i > 0 && !s.Recorded {
			s.Cases, left = left, nil
		}
		f := &findings[i]
		f.Entry = thresholds.Entry{Decision: d.Name, Model: s.Model.Name, Declared: thresholds.Declared(d),
			MaxError: maxError, Confidence: 1 - risk.Doubt, Cases: len(s.Cases)}
		f.Fingerprint, f.Questions = d.Fingerprint(), r.commonQuestions(s.Cases)
		rulings := r.ask(ctx, s, false)
		for _, ruled := range rulings {
			switch {
			case ruled.failed():
				return nil, action.Break("request_failed", "%s did not answer the case on line %d, so nothing was calibrated: %v", f.Model, ruled.Line, ruled.Err)
			case ruled.Reason == gate.Undecided || ruled.refused():
				left = append(left, *ruled.Case)
			}
			if f.ModelVersion = cmp.Or(f.ModelVersion, ruled.Version); ruled.Answers != nil && ruled.Version != f.ModelVersion {
				return nil, fmt.Errorf("%s answered as %q and, on line %d, as %q; a threshold holds for one version, so use the cases of one", f.Model, f.ModelVersion, ruled.Line, ruled.Version)
			}
		}
		samples := claims(rulings)
		f.Answered, curves[i] = len(samples), risk.Curve(samples, least)
		answering += min(1, len(samples))
	}
	for i, curve := range curves {
		f, doubt := &findings[i], risk.Doubt/float64(max(1, answering))
		var point risk.Point
		if point, f.Found = risk.Calibrate(curve, maxError, doubt); f.Found {
			f.Threshold, f.Approved, f.Errors = point.Threshold, point.Approved, point.Errors
		} else if f.Answered > 0 {
			f.MoreCases = risk.Shortfall(curve, len(subjects[0].Cases), maxError, doubt)
		}
	}
	return findings, nil
}

// commonQuestions gives the digest of the questions if all cases have the same. It warns if most cases are copies.
func (r Runner) commonQuestions(cases []Case) (common string) {
	questions, distinct := map[string]bool{}, map[[sha256.Size]byte]bool{}
	for _, c := range cases {
		common = thresholds.Digest(c.Decision.Questions)
		questions[common], distinct[sha256.Sum256(fmt.Appendf(nil, "%s%v", c.Decision.State, c.Decision.Questions))] = true, true
	}
	if len(distinct) < len(cases)/2 {
		r.Warn(fmt.Sprintf("only %d of the %d cases differ; the bound holds only if your real inputs repeat as much", len(distinct), len(cases)))
	}
	if len(questions) > 1 {
		return ""
	}
	return common
}
