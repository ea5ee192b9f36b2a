package dsl

import (
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// Settings are attributes whose value is known before anything runs. Each
// reader here takes nil for an absent attribute, and then returns its default.

var functionsOnly = &hcl.EvalContext{Functions: functions}

func (r *reporter) constant(attr *hcl.Attribute, want constraint) (cty.Value, bool) {
	if attr == nil {
		return cty.NilVal, false
	}
	for _, reference := range attr.Expr.Variables() {
		if _, ok := r.constants[reference.RootName()]; !ok {
			r.report(reference.SourceRange(), "Constant required",
				"%q is read before anything runs, so it cannot refer to %q. Write the value itself; text needs double quotes.", attr.Name, reference.RootName())
			return cty.NilVal, false
		}
	}
	value, diags := attr.Expr.Value(&hcl.EvalContext{Functions: functions, Variables: r.constants})
	if !r.add(diags) {
		return cty.NilVal, false
	}
	value, err := want.convert(value)
	if err != nil {
		r.report(attr.Expr.Range(), "Wrong type", "Unsuitable value for %q: %v.", attr.Name, err)
	}
	return value, err == nil
}

// setting reads a constant into a Go value.
func setting[T any](r *reporter, attr *hcl.Attribute, otherwise T) T {
	if attr == nil {
		return otherwise
	}
	var result T
	ty, _ := gocty.ImpliedType(result)
	value, ok := r.constant(attr, constraint{Type: ty})
	if !ok {
		return otherwise
	}
	if err := gocty.FromCtyValue(value, &result); err != nil {
		r.report(attr.Expr.Range(), "Wrong type", "Unsuitable value for %q: %v.", attr.Name, err)
		return otherwise
	}
	return result
}

func (r *reporter) count(attr *hcl.Attribute, otherwise, least, most int) int {
	n := setting(r, attr, otherwise)
	if n != otherwise && (n < least || n > most) {
		r.report(attr.Expr.Range(), "Number out of range", "%q must be from %d to %d.", attr.Name, least, most)
	}
	return n
}

// keyword reads one of a few words. The first is the default.
func (r *reporter) keyword(attr *hcl.Attribute, words ...string) string {
	word := setting(r, attr, words[0])
	if !slices.Contains(words, word) {
		r.report(attr.Expr.Range(), "Unknown value", "%q cannot be %q. %s", attr.Name, word, Suggest(word, slices.Values(words)))
	}
	return word
}

func (r *reporter) duration(attr *hcl.Attribute) time.Duration {
	const absent = "\x00"
	text := setting(r, attr, absent)
	if text == absent {
		return 0
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		r.report(attr.Expr.Range(), "Invalid duration", `%q must be a positive time with a unit, such as "500ms", "15s" or "2m".`, attr.Name)
	}
	return duration
}

func (r *reporter) threshold(attr *hcl.Attribute) float64 {
	value, ok := r.constant(attr, anything)
	if !ok {
		return 0
	}
	var threshold float64
	if err := gocty.FromCtyValue(value, &threshold); err == nil && threshold > 0 && threshold < 1 {
		return threshold
	}
	percent := 70.0
	if threshold > 1 && threshold < 100 {
		percent = threshold
	}
	r.report(attr.Expr.Range(), "Invalid threshold", "A threshold is a probability: a number strictly between 0 and 1, without quotes. For %g%%, write %.6g.", percent, percent/100)
	return 0
}
