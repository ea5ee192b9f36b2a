package interp

import (
	"math/rand/v2"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/journal"
	"github.com/engine/engine/internal/values"
)

// Trial gives a decision's mode and audit share inside flows with these settings.
// Any flow's say beats the decision's own; among flows, shadow and the larger share win.
func Trial(d *dsl.Decision, flows []dsl.Trials) (shadow bool, audit float64) {
	var modeSet, auditSet bool
	for _, flow := range flows {
		mode, hasMode := flow.Modes[d.Name]
		share, hasShare := flow.Audits[d.Name]
		shadow, audit = shadow || mode == dsl.Shadow, max(audit, share)
		modeSet, auditSet = modeSet || hasMode, auditSet || hasShare
	}
	if !auditSet {
		audit = d.Audit
	}
	return shadow || !modeSet && d.Mode == dsl.Shadow, audit
}

// trial says in which kind of trial an answer is, if in any.
func (f frame) trial(d *dsl.Decision, outcome *gate.Outcome) string {
	switch shadow, audit := Trial(d, f.trials); {
	case f.NoTrials || outcome.Answers == nil:
	case shadow:
		return journal.Shadow
	case outcome.Approved && audit > 0 && rand.Float64() < audit:
		return journal.Audit
	}
	return ""
}

// agrees compares answers with the fallback's result, and runs no step. It is nil if they cannot be compared.
func (q *questionnaire) agrees(d *dsl.Decision, answers []gate.Answer, fallback cty.Value) *bool {
	scope := q.scope.With("answer", q.value(answers))
	if d.Agrees != nil {
		if agrees, err := scope.With("fallback", fallback).Eval(d.Agrees); err == nil && !agrees.IsNull() {
			return new(agrees.True())
		}
		return nil
	}
	for _, statement := range d.Approve.Statements {
		if guard, ok := statement.(*dsl.Require); !ok || require(scope, guard) != nil {
			return nil
		}
	}
	result, err := scope.Eval(d.Approve.Result)
	if err != nil {
		return nil
	}
	return new(values.Same(result, fallback))
}

// agreeing finds the answer to a decision's only question that the fallback bears out: an
// option, 0 for a true statement, or gate.NoAnswer for none. It is nil if that is not clear.
func (q *questionnaire) agreeing(d *dsl.Decision, fallback cty.Value) *int {
	if len(q.Questions) != 1 {
		return nil
	}
	found := gate.NoAnswer
	for index := range max(1, len(q.Questions[0].Options)) {
		if q.Questions[0].Choice && len(q.Questions[0].Options) == 0 {
			return nil
		}
		switch agrees := q.agrees(d, []gate.Answer{{Index: index, Probability: 1, Approved: true}}, fallback); {
		case agrees == nil, *agrees && found != gate.NoAnswer:
			return nil
		case *agrees:
			found = index
		}
	}
	return &found
}
