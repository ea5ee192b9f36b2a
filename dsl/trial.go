package dsl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The modes of a decision.
const (
	Act    = "act"
	Shadow = "shadow" // the model is asked, and the fallback runs whatever it says
)

// Trials are what a flow sets for the decisions that it reaches, by their names.
type Trials struct {
	Modes  map[string]string
	Audits map[string]float64
}

// decodeTrial changes the mode and audit share that a decision and its override can both hold.
func (c *compiler) decodeTrial(d *Decision, attrs attributes) {
	if attr := attrs["mode"]; attr != nil {
		d.Mode = c.keyword(attr, Act, Shadow)
		c.compare(d.Mode == Shadow, d.Name, attr)
	}
	if attr := attrs["audit"]; attr != nil {
		d.Audit = c.share(setting(c.reporter, attr, 0.0), attr)
		c.compare(d.Audit > 0, d.Name, attr)
	}
}

// decodeTrials adds a flow's modes and audits.
func (c *compiler) decodeTrials(trials *Trials, attrs attributes) {
	if trials.Modes == nil && (attrs["modes"] != nil || attrs["audits"] != nil) {
		*trials = Trials{Modes: map[string]string{}, Audits: map[string]float64{}}
	}
	for name, mode := range setting[map[string]string](c.reporter, attrs["modes"], nil) {
		if trials.Modes[name] = mode; mode != Act && mode != Shadow {
			c.report(attrs["modes"].Expr.Range(), "Unknown value", "A mode cannot be %q. %s", mode, Suggest(mode, slices.Values([]string{Act, Shadow})))
		}
		c.compare(mode == Shadow, name, attrs["modes"])
	}
	for name, share := range setting[map[string]float64](c.reporter, attrs["audits"], nil) {
		trials.Audits[name] = c.share(share, attrs["audits"])
		c.compare(share > 0, name, attrs["audits"])
	}
}

func (r *reporter) share(share float64, attr *hcl.Attribute) float64 {
	if share < 0 || share > 1 {
		r.report(attr.Expr.Range(), "Invalid share", "The share to audit is a number from 0 to 1. For 5%%, write 0.05.")
	}
	return share
}

// compare notes that a setting names a decision, and whether it will have its branches compared.
func (c *compiler) compare(compared bool, decision string, attr *hcl.Attribute) {
	named := reference{decision, attr.Expr.Range()}
	if c.mentioned = append(c.mentioned, named); compared {
		c.compared = append(c.compared, named)
	}
}

// checkComparisons reports each decision on trial whose results cannot simply be compared.
func (c *compiler) checkComparisons() {
	for _, named := range c.compared {
		action := c.actions["decision."+named.name]
		if action == nil || action.Decision.Agrees != nil {
			continue
		}
		if reason := incomparable(action.Decision); reason != "" {
			c.report(named.at, "Missing agrees", "Shadow and audit compare the answer with the fallback's result, but in decision %q %s. Add agrees = EXPRESSION to it, over answer and fallback, or agrees = null if there is nothing to compare.", named.name, reason)
		}
	}
}

func incomparable(d *Decision) string {
	approve, fallback := d.Approve.Result, d.Fallback.Result
	switch {
	case approve == nil || len(d.Approve.steps()) > 0:
		return "approve runs steps, which they never do"
	case approve.constant != cty.NilVal && fallback != nil && fallback.constant != cty.NilVal:
		return "both results are fixed"
	}
	prose := false
	_ = hclsyntax.VisitAll(approve.syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		template, ok := node.(*hclsyntax.TemplateExpr)
		prose = prose || ok && len(template.Parts) > 1 && len(template.Variables()) > 0
		return nil
	})
	if prose {
		return "approve gives prose, which would never be equal"
	}
	return ""
}
