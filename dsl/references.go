package dsl

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// env is what an expression may name at one place in a flow or decision. It is passed by value.
type env struct {
	*compiler
	*declState
	vars   map[string]cty.Value // input, answer, each, option and the variables of for expressions
	ran    map[string]*Step     // the steps above this place
	later  []*Step              // all steps of this body
	hidden map[string]string    // steps that can never be read here, with the reason
	reader *Expr                // the expression being checked
}

// declState is shared by all places in one flow or decision.
type declState struct {
	decl          *Decl
	top           *env                 // where locals are checked
	locals        map[string]cty.Value // cty.NilVal while one is being checked
	readsApproved bool
}

func (c *compiler) newEnv(decl *Decl, steps []*Step) *env {
	top := &env{
		compiler: c, declState: &declState{decl: decl, locals: map[string]cty.Value{}},
		vars: map[string]cty.Value{"input": cty.UnknownVal(decl.Action.inputType())}, ran: map[string]*Step{}, later: steps,
	}
	top.top = top
	return top
}

func (e env) with(name string, value cty.Value) env {
	e.vars = maps.Clone(e.vars)
	e.vars[name] = value
	return e
}

func (e env) branch(branch *Branch, hidden map[string]string) env {
	e.ran, e.later, e.hidden = maps.Clone(e.ran), branch.steps(), hidden
	return e
}

func hide(hidden map[string]string, steps []*Step, reason string) map[string]string {
	for _, step := range steps {
		if hidden == nil {
			hidden = map[string]string{}
		}
		hidden[step.Name] = reason
	}
	return hidden
}

// elsewhere explains the variables that exist only in some places.
var elsewhere = map[string]string{
	"answer":   "answer can be read only in approve, approve_if and agrees. A rejection is never a \"no\", so nothing else may depend on it.",
	"fallback": "fallback, the result of that branch, exists only in agrees.",
	"each":     "each exists only in a step's arguments or in a question, when that block has for_each.",
	"option":   "option exists only in the label of a choice.",
}

func (e env) reference(traversal hcl.Traversal) cty.Value {
	root, at := traversal.RootName(), traversal.SourceRange()
	if value, ok := e.vars[root]; ok {
		return e.traverse(value, root, traversal[1:])
	}
	var resolve func(name string, at hcl.Range) cty.Value
	switch root {
	case "step":
		resolve = e.stepResult
	case "local":
		resolve = e.local
	case "secret":
		resolve = e.secret
	default:
		if reason, ok := elsewhere[root]; ok {
			e.report(at, "Not available here", "%s", reason)
		} else {
			roots := slices.AppendSeq([]string{"step", "local", "secret"}, maps.Keys(e.vars))
			e.report(traversal[0].SourceRange(), "Unknown name", "There is no variable %q. %s If this is meant as text, put it in double quotes.", root, Suggest(root, slices.Values(roots)))
		}
		return cty.DynamicVal
	}
	name := memberName(traversal)
	if name == "" {
		e.report(at, "Name required", "Say which one: %s.NAME.", root)
		return cty.DynamicVal
	}
	return e.traverse(resolve(name, at), root+"."+name, traversal[2:])
}

// memberName returns NAME of step.NAME or local.NAME, or "".
func memberName(traversal hcl.Traversal) string {
	if len(traversal) < 2 {
		return ""
	}
	attr, _ := traversal[1].(hcl.TraverseAttr)
	return attr.Name
}

// traverse follows attributes and constant indexes. Problems call the value `name`.
func (e env) traverse(value cty.Value, name string, steps hcl.Traversal) cty.Value {
	for _, step := range steps {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			if ty := value.Type(); ty.IsObjectType() && !ty.HasAttribute(attr.Name) {
				e.report(attr.SrcRange, "Unknown attribute", "%s has no %q. %s", name, attr.Name, Suggest(attr.Name, maps.Keys(ty.AttributeTypes())))
				return cty.DynamicVal
			}
			e.readsApproved = e.readsApproved || attr.Name == "approved"
			name += "." + attr.Name
		} else {
			name += "[…]"
		}
		next, diags := step.TraversalStep(value)
		if !e.add(diags) {
			return cty.DynamicVal
		}
		value = next
	}
	return value
}

func (e env) stepResult(name string, at hcl.Range) cty.Value {
	step := e.ran[name]
	if step == nil {
		if reason := e.whyNotRun(name); reason != "" {
			e.report(at, "Step may not have run", "Step %q %s.", name, reason)
		} else {
			e.report(at, "Unknown step", "There is no step %q above this place. %s", name, Suggest(name, maps.Keys(e.ran)))
		}
		return cty.DynamicVal
	}
	if step.When != nil && step.Otherwise == nil {
		e.report(at, "Step may not have run", "Step %q is skipped when its condition is false. Add otherwise = VALUE to it, to say what it gives then.", name)
	}
	e.reader.steps = appendNew(e.reader.steps, name)
	return cty.UnknownVal(step.result)
}

// whyNotRun explains a step that exists but cannot be read here. It returns "" if there is no such step.
func (e env) whyNotRun(name string) string {
	if slices.ContainsFunc(e.later, func(step *Step) bool { return step.Name == name }) {
		return "has not run yet: steps run in written order. Move it up"
	}
	return e.hidden[name]
}

func (e env) local(name string, at hcl.Range) cty.Value {
	expr := e.decl.locals[name]
	if expr == nil {
		e.report(at, "Unknown local", "There is no local %q. %s", name, Suggest(name, maps.Keys(e.decl.locals)))
		return cty.DynamicVal
	}
	value, seen := e.locals[name]
	switch {
	case !seen:
		e.locals[name] = cty.NilVal
		value = e.top.expr(expr, anything)
		e.locals[name] = value
	case value == cty.NilVal:
		e.report(at, "Cycle", "Local %q depends on itself. Break the cycle.", name)
		return cty.DynamicVal
	}
	for _, step := range expr.steps {
		if e.ran[step] == nil {
			e.report(at, "Step may not have run", "Local %q reads step %q, which %s.", name, step, e.whyNotRun(step))
		}
		e.reader.steps = appendNew(e.reader.steps, step)
	}
	e.reader.locals = appendNew(e.reader.locals, name)
	return value
}

func (e env) checkUnusedLocals() {
	e.reader = &Expr{}
	for _, name := range slices.Sorted(maps.Keys(e.decl.locals)) {
		e.local(name, e.decl.locals[name].syntax.Range())
	}
}

func (e env) secret(name string, at hcl.Range) cty.Value {
	declared, ok := e.secrets[name]
	if !ok {
		e.report(at, "Unknown secret", "There is no secret %q; a secret block in engine.hcl declares one. %s", name, Suggest(name, maps.Keys(e.secrets)))
		return cty.DynamicVal
	}
	if e.reader.secrets == nil {
		e.reader.secrets = map[string]cty.Value{}
	}
	e.reader.secrets[name] = cty.StringVal(declared.Placeholder)
	return e.reader.secrets[name]
}

func appendNew(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}
