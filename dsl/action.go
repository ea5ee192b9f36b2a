package dsl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// Action is the signature of something callable. Flows and decisions have one too.
type Action struct {
	Name   string
	Doc    string
	Params []Param
	Result cty.Type

	ReadOnly bool     // a decision may run it before its questions
	Check    bool     // an assertion or a question to a person: no decision stands before it
	Verdict  bool     // sealed by its own declaration: no decision intercepts its calls
	Calls    []string // what it may call; "browser.*" names a family
	// ReadsWith, if set, tells from one argument's value whether a call only reads. It gets null if that was left out.
	ReadsWith *ArgumentTest
	// Schema, if set, makes the action typed: a step may say `returns = TYPE`. That argument
	// then holds the type's Schema, and the result's attribute `value` has the type.
	Schema func(cty.Type) cty.Value

	// Compile sets the rest.
	Sealed    bool        // a verdict, a caller of one, or what replaces either
	Flow      *Flow       // set for "flow.NAME"
	Decision  *Decision   // set for "decision.NAME"
	Decisions []*Decision // those that stand before it, in order

	// unresolved marks a signature that an earlier problem left incomplete.
	unresolved bool
}

// ArgumentTest is a condition on one argument of a call.
type ArgumentTest struct {
	Name  string
	Holds func(cty.Value) bool
}

// The argument and the result's attribute of an action with a Schema.
const (
	typedArgument = "returns"
	typedValue    = "value"
)

// Param is one named argument of an action.
type Param struct {
	Name    string
	Doc     string
	Type    cty.Type
	Default cty.Value // cty.NilVal: the argument is required
	NotNull bool

	defaults *typeexpr.Defaults
}

func (p *Param) constraint() constraint { return constraint{Type: p.Type, defaults: p.defaults} }

// Required reports whether a call must give the argument.
func (p *Param) Required() bool { return p.Default == cty.NilVal }

// Param finds an argument by name. It returns nil if there is none.
func (a *Action) Param(name string) *Param {
	if i := slices.IndexFunc(a.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return &a.Params[i]
	}
	return nil
}

// MayCall reports whether the action declared that it calls the named one.
func (a *Action) MayCall(name string) bool {
	return slices.ContainsFunc(a.Calls, func(declared string) bool {
		family, isFamily := strings.CutSuffix(declared, "*")
		return declared == name || isFamily && strings.HasPrefix(name, family)
	})
}

// Bind checks a call's arguments, converts them to their types and fills in
// defaults. It returns them as one object.
func (a *Action) Bind(args map[string]cty.Value) (cty.Value, error) {
	var problems []error
	for name := range args {
		if a.Param(name) == nil {
			problems = append(problems, errors.New(a.unknownArgument(name)))
		}
	}
	bound := make(map[string]cty.Value, len(a.Params))
	for i := range a.Params {
		param := &a.Params[i]
		value, given := args[param.Name]
		switch {
		case !param.Required() && (!given || value.IsNull()):
			bound[param.Name] = param.Default
		case !given:
			problems = append(problems, errors.New(a.missingArgument(param)))
		case value.IsNull() && param.NotNull:
			problems = append(problems, fmt.Errorf("the argument %q of %s is null; give it a %s", param.Name, a.Name, TypeName(param.Type)))
		default:
			converted, err := param.constraint().convert(value)
			if err != nil {
				problems = append(problems, fmt.Errorf("the argument %q of %s has the wrong type: %w", param.Name, a.Name, err))
			}
			bound[param.Name] = converted
		}
	}
	if problems != nil {
		return cty.NilVal, errors.Join(problems...)
	}
	return cty.ObjectVal(bound), nil
}

func (a *Action) unknownArgument(name string) string {
	names := make([]string, len(a.Params))
	for i, param := range a.Params {
		names[i] = param.Name
	}
	return fmt.Sprintf("%s has no argument %q. %s", a.Name, name, Suggest(name, slices.Values(names)))
}

func (a *Action) missingArgument(param *Param) string {
	return fmt.Sprintf("%s needs the argument %q (%s).", a.Name, param.Name, TypeName(param.Type))
}

// inputType is the type of `input` inside a flow or decision with this signature.
func (a *Action) inputType() cty.Type {
	if a.unresolved {
		return cty.DynamicPseudoType
	}
	attrs := make(map[string]cty.Type, len(a.Params))
	for _, param := range a.Params {
		attrs[param.Name] = param.Type.WithoutOptionalAttributesDeep()
	}
	return cty.Object(attrs)
}

// Steps lists those of a flow, or of a decision and its branches.
func (a *Action) Steps() []*Step {
	switch {
	case a.Flow != nil:
		return a.Flow.steps()
	case a.Decision != nil:
		return slices.Concat(a.Decision.Sources, a.Decision.Approve.steps(), a.Decision.Fallback.steps())
	}
	return nil
}

// Decl returns the flow or decision behind the action, or nil if it is neither.
func (a *Action) Decl() *Decl {
	switch {
	case a.Flow != nil:
		return &a.Flow.Decl
	case a.Decision != nil:
		return &a.Decision.Decl
	}
	return nil
}
