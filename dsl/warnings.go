package dsl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ModelLimits is what one configured decision model takes. Zero means no limit.
type ModelLimits struct {
	Name                     string
	MaxOptions, MaxQuestions int // the options count "undecided"
	WordsOnly                bool
}

// Warnings finds wording in the project's decisions that will cost shortcuts. It
// reports only what is certain before a run.
func (p *Program) Warnings(models []ModelLimits) Problems {
	r := &reporter{texts: p.texts}
	wordsOnly := len(models) > 0 && !slices.ContainsFunc(models, func(m ModelLimits) bool { return !m.WordsOnly })
	for _, action := range p.Actions {
		if action.Decl() == nil || action.Decl().Origin != FromProject {
			continue
		}
		for _, step := range action.Steps() {
			r.checkSecrets(step)
		}
		d := action.Decision
		if d == nil {
			continue
		}
		if wordsOnly && !slices.ContainsFunc(d.Questions, func(q *Question) bool { return q.Match != nil }) {
			r.report(d.Range, "No model can answer", "The only decision model is match, and no question here has a match attribute, so the fallback always runs. Add match = WORDS, or configure another model.")
		}
		questions := 0
		for _, q := range d.Questions {
			r.checkFields(d, q)
			r.checkOptions(d, q, models)
			if q.ForEach == nil {
				questions++
			} else if known := q.ForEach.constant; known != cty.NilVal && known.CanIterateElements() && !known.IsNull() {
				questions += known.LengthInt()
			}
		}
		for _, model := range models {
			if model.MaxQuestions > 0 && questions > model.MaxQuestions {
				r.report(d.Range, "More questions than the host takes", "These %d questions go to %s in several requests, as it takes %d. Ask fewer, or raise its max_questions if the host allows.", questions, model.Name, model.MaxQuestions)
			}
		}
	}
	return r.problems()
}

// checkSecrets reports a secret in an argument that would carry only its placeholder.
func (r *reporter) checkSecrets(step *Step) {
	filledIn, checked := map[string][]string{"http.request": {"headers", "user", "password"}, "exec.run": nil}[step.Action.Name]
	for _, arg := range step.Args {
		if checked && len(arg.Value.secrets) > 0 && !slices.Contains(filledIn, arg.Name) {
			r.report(arg.nameRange, "Secret is not filled in", "%s would send the placeholder here, not the value. A secret goes in a request's headers, user or password; a program gets its variable through pass_env.", step.Action.Name)
		}
	}
}

var namedField = regexp.MustCompile("`([a-z_][a-z0-9_]*(?:\\.[a-z_][a-z0-9_]*)*)`")

// checkFields reports a name in backticks that the state does not have.
func (r *reporter) checkFields(d *Decision, q *Question) {
	state := cty.EmptyObject
	if d.State != nil {
		state = d.State.inferred
	}
	template, ok := q.Text.syntax.(*hclsyntax.TemplateExpr)
	if !ok {
		return
	}
	for _, part := range template.Parts {
		literal, ok := part.(*hclsyntax.LiteralValueExpr)
		if !ok || literal.Val.Type() != cty.String {
			continue
		}
		for _, found := range namedField.FindAllStringSubmatch(literal.Val.AsString(), -1) {
			holder := state
			for name := range strings.SplitSeq(found[1], ".") {
				if !holder.IsObjectType() {
					break
				} else if !holder.HasAttribute(name) {
					r.report(literal.Range(), "Question names a missing field", "The question names `%s`, and the model reads only the state, which has no %q. Add it to state. %s", found[1], name, Suggest(name, maps.Keys(holder.AttributeTypes())))
					break
				}
				holder = holder.AttributeType(name)
			}
		}
	}
}

func (r *reporter) checkOptions(d *Decision, q *Question, models []ModelLimits) {
	variable := func(t hcl.Traversal) bool { return t.RootName() != "option" }
	if q.Options == nil || q.Options.constant == cty.NilVal || q.Label != nil && slices.ContainsFunc(q.Label.syntax.Variables(), variable) {
		return
	}
	_, labels, err := NewScope(&d.Decl, cty.EmptyObjectVal).Options(q)
	at, seen := q.Options.syntax.Range(), map[string]bool{}
	if err == nil && len(labels) < q.MinOptions {
		r.report(at, "Too few options", "This choice needs %d options, so it is never asked. Add some, or set min_options = 1.", q.MinOptions)
	}
	for _, label := range labels {
		plain := strings.ToLower(strings.Join(strings.Fields(label), " "))
		if seen[plain] {
			r.report(at, "Options with the same label", "The model reads %q twice, so its probability is split and neither may be approved. Make each label distinct.", label)
		}
		seen[plain] = true
	}
	for _, model := range models {
		if model.MaxOptions > 0 && len(labels) >= model.MaxOptions {
			r.report(at, "More options than the host takes", "These %d options go to %s in groups, as it takes %d beside undecided, and a run-off may cost another request. Offer fewer, or raise its max_options if the host allows.", len(labels), model.Name, model.MaxOptions-1)
		}
	}
}
