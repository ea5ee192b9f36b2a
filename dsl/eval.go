package dsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Expr is a checked expression.
type Expr struct {
	syntax hclsyntax.Expression
	name   string // of its attribute
	want   constraint

	// The checker sets the rest.
	constant cty.Value // cty.NilVal unless the value is known before the run
	inferred cty.Type
	locals   []string // those that it names
	steps    []string // those that it reads, also through locals
	secrets  map[string]cty.Value
}

// ReadsSteps reports whether the expression needs a step to have run.
func (e *Expr) ReadsSteps() bool { return len(e.steps) > 0 }

// Known gives the expression's value if it is text that is known before the run.
func (e *Expr) Known() (string, bool) {
	if e.constant == cty.NilVal || e.constant.IsNull() || e.constant.Type() != cty.String {
		return "", false
	}
	return e.constant.AsString(), true
}

func (e *Expr) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", Place(e.syntax.Range()), fmt.Sprintf(format, args...))
}

// Scope holds the values that expressions can name during one call of a flow
// or decision. It is not safe for concurrent use.
type Scope struct {
	decl   *Decl
	vars   *hcl.EvalContext
	steps  map[string]cty.Value
	locals map[string]cty.Value // each is evaluated when first read
}

// NewScope starts a call with arguments from [Action.Bind].
func NewScope(decl *Decl, input cty.Value) *Scope {
	empty := &Scope{decl: decl, vars: functionsOnly, steps: map[string]cty.Value{}, locals: map[string]cty.Value{}}
	return empty.With("input", input)
}

// With returns a scope with one more variable. It shares the steps' results.
func (s *Scope) With(name string, value cty.Value) *Scope {
	child := *s
	child.vars = s.vars.NewChild()
	child.vars.Variables = map[string]cty.Value{name: value}
	return &child
}

// SetStep records a step's result.
func (s *Scope) SetStep(name string, result cty.Value) { s.steps[name] = result }

// Eval gives an expression's value in the type that its place requires. A nil expression is null.
func (s *Scope) Eval(e *Expr) (cty.Value, error) {
	if e == nil {
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	if e.constant != cty.NilVal {
		return e.constant, nil
	}
	vars, err := s.variables(e)
	if err != nil {
		return cty.NilVal, err
	}
	value, diags := e.syntax.Value(vars)
	if diags.HasErrors() {
		return cty.NilVal, fmt.Errorf("%s: %s: %s", Place(*diags[0].Subject), diags[0].Summary, diags[0].Detail)
	}
	if value, err = e.want.convert(value); err != nil {
		return cty.NilVal, e.errorf("unsuitable value for %q: %v", e.name, err)
	}
	return value, nil
}

// variables adds just the steps, locals and secrets that the expression names.
func (s *Scope) variables(e *Expr) (*hcl.EvalContext, error) {
	if len(e.steps)+len(e.locals)+len(e.secrets) == 0 {
		return s.vars, nil
	}
	steps, locals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, name := range e.steps {
		steps[name] = s.steps[name]
	}
	for _, name := range e.locals {
		if _, ok := s.locals[name]; !ok {
			value, err := s.Eval(s.decl.locals[name])
			if err != nil {
				return nil, err
			}
			s.locals[name] = value
		}
		locals[name] = s.locals[name]
	}
	vars := s.vars.NewChild()
	vars.Variables = map[string]cty.Value{"step": cty.ObjectVal(steps), "local": cty.ObjectVal(locals), "secret": cty.ObjectVal(e.secrets)}
	return vars, nil
}

// Holds evaluates a condition. A nil expression holds.
func (s *Scope) Holds(e *Expr) (bool, error) {
	if e == nil {
		return true, nil
	}
	value, err := s.notNull(e)
	return err == nil && value.True(), err
}

// Text evaluates a string. A nil expression, or null, is empty.
func (s *Scope) Text(e *Expr) (string, error) {
	value, err := s.Eval(e)
	if err != nil || value.IsNull() {
		return "", err
	}
	return value.AsString(), nil
}

func (s *Scope) notNull(e *Expr) (cty.Value, error) {
	value, err := s.Eval(e)
	if err == nil && value.IsNull() {
		err = e.errorf("%q is null; give it a value, for example with coalesce()", e.name)
	}
	return value, err
}

func (s *Scope) collection(e *Expr) (cty.Value, error) {
	value, err := s.notNull(e)
	if err == nil && !value.CanIterateElements() {
		err = e.errorf("%q must be a list or a map, not a %s", e.name, value.Type().FriendlyName())
	}
	return value, err
}

// Instances are the repetitions of a step or question.
type Instances struct {
	Scopes []*Scope // one for each, with `each` set
	Keys   []string // for a map; nil for a list
	single bool
}

// Expand evaluates for_each. Without one there is a single instance.
func (s *Scope) Expand(forEach *Expr) (Instances, error) {
	if forEach == nil {
		return Instances{Scopes: []*Scope{s}, single: true}, nil
	}
	collection, err := s.collection(forEach)
	if err != nil {
		return Instances{}, err
	}
	var instances Instances
	if isMapping(collection.Type()) {
		instances.Keys = []string{}
	}
	for key, value := range collection.Elements() {
		if instances.Keys != nil {
			instances.Keys = append(instances.Keys, key.AsString())
		}
		instances.Scopes = append(instances.Scopes, s.With("each", cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})))
	}
	return instances, nil
}

// Name tells instance i of the named step or question from the others: team, team[0] or team["key"].
func (in Instances) Name(name string, i int) string {
	switch {
	case in.single:
		return name
	case in.Keys == nil:
		return fmt.Sprintf("%s[%d]", name, i)
	}
	return fmt.Sprintf("%s[%q]", name, in.Keys[i])
}

// Collect gives the instances' results the form of their for_each.
func (in Instances) Collect(results []cty.Value) cty.Value {
	switch {
	case in.single:
		return results[0]
	case in.Keys == nil:
		return cty.TupleVal(results)
	}
	byKey := make(map[string]cty.Value, len(results))
	for i, key := range in.Keys {
		byKey[key] = results[i]
	}
	return cty.ObjectVal(byKey)
}

// Options evaluates a choice's options, and the label that the model reads for each.
func (s *Scope) Options(q *Question) (options []cty.Value, labels []string, err error) {
	collection, err := s.collection(q.Options)
	if err != nil {
		return nil, nil, err
	}
	described := isMapping(collection.Type())
	for key, member := range collection.Elements() {
		option := member
		if described {
			option = key
		}
		var label string
		if q.Label != nil {
			label, err = s.With("option", option).Text(q.Label)
		} else if label, err = plainLabel(q, member); described && label != "" {
			label = key.AsString() + ": " + label
		} else if described {
			label = key.AsString()
		}
		if err != nil {
			return nil, nil, err
		}
		options, labels = append(options, option), append(labels, label)
	}
	return options, labels, nil
}

func plainLabel(q *Question, member cty.Value) (string, error) {
	label, err := text.convert(member)
	if err != nil {
		return "", q.Options.errorf("an option is a %s, so the choice needs a label, such as label = option.name", member.Type().FriendlyName())
	}
	if label.IsNull() {
		return "", nil
	}
	return label.AsString(), nil
}

// Answer makes the value of answer.NAME. An index below 0 means undecided or not asked.
func Answer(option cty.Value, index int, probability float64, approved bool) cty.Value {
	position := cty.NumberIntVal(int64(index))
	if index < 0 {
		position = cty.NullVal(cty.Number)
	}
	return cty.ObjectVal(map[string]cty.Value{
		"value": option, "index": position, "probability": Number(probability), "approved": cty.BoolVal(approved),
	})
}

func answerType(option cty.Type) cty.Type {
	return cty.Object(map[string]cty.Type{"value": option, "index": cty.Number, "probability": cty.Number, "approved": cty.Bool})
}

// FindOption gives the place of the option that a person means by a text: its label or, in a
// map of options, its key. Letter case counts only where it must. It is -1 unless just one fits.
func FindOption(labels []string, text string) int {
	key := func(label string) string {
		before, _, _ := strings.Cut(label, ": ")
		return before
	}
	for _, fits := range []func(string) bool{
		func(label string) bool { return label == text },
		func(label string) bool { return key(label) == text },
		func(label string) bool { return strings.EqualFold(label, text) || strings.EqualFold(key(label), text) },
	} {
		if i := slices.IndexFunc(labels, fits); i >= 0 && !slices.ContainsFunc(labels[i+1:], fits) {
			return i
		}
	}
	return -1
}
