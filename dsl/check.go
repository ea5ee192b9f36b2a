package dsl

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (c *compiler) checkFlow(flow *Flow) {
	c.keepTypes(&flow.Decl)
	env := c.newEnv(&flow.Decl, flow.steps())
	env.statements(flow.Statements)
	flow.Action.Result = env.result(flow.Result, flow.returns)
	if flow.returns != nil && flow.Result == nil && flow.returns.Type != cty.DynamicPseudoType {
		c.report(flow.Range, "Missing result", "This flow must give a %s. Add result = ….", TypeName(flow.returns.Type))
	}
	env.checkUnusedLocals()
}

func (c *compiler) checkDecision(d *Decision) {
	if d.before != nil {
		c.standBefore(d)
	}
	c.keepTypes(&d.Decl)
	env := c.newEnv(&d.Decl, d.Sources)
	env.hidden = hide(nil, slices.Concat(d.Approve.steps(), d.Fallback.steps()), "belongs to a branch, which runs only after the questions")
	fallback := env.branch(d.Fallback, hide(hide(nil, d.Sources, "is skipped when the decision is off, so the fallback cannot read it"),
		d.Approve.steps(), "belongs to approve, which may not have run"))
	fallback.ran = map[string]*Step{}

	for _, step := range d.Sources {
		env.step(step)
		if step.Action != nil && !step.onlyReads() {
			c.report(step.actionRange, "Step with effects before the questions", "Steps outside the branches are skipped when the decision is off, so they may only read. Move %s into a branch or into the calling flow.", step.Action.Name)
		}
	}
	env.condition(d.When)
	env.expr(d.State, anything)
	answers := make(map[string]cty.Type, len(d.Questions))
	for _, question := range d.Questions {
		answers[question.Name] = env.question(question)
	}
	answered := env.with("answer", cty.UnknownVal(cty.Object(answers)))
	answered.condition(d.ApproveIf)
	approve := answered.branch(d.Approve, hide(nil, d.Fallback.steps(), "belongs to the fallback, which has not run"))
	approve.statements(d.Approve.Statements)
	fallback.statements(d.Fallback.Statements)
	c.checkResults(d, approve.result(d.Approve.Result, d.returns), fallback.result(d.Fallback.Result, d.returns))
	answered.with("fallback", cty.UnknownVal(d.Action.Result)).argument(d.Agrees, truth)
	env.checkUnusedLocals()

	if d.ApproveIf != nil && d.thresholdRange != nil && !env.readsApproved {
		c.report(*d.thresholdRange, "Threshold has no effect", "The approve_if of decision %q replaces the threshold test and never reads answer.NAME.approved. Change the numbers in approve_if, or use approved there.", d.Name)
	}
}

// checkResults settles a decision's result type from those of its branches.
func (c *compiler) checkResults(d *Decision, approve, fallback cty.Type) {
	if d.returns != nil {
		d.Action.Result = d.returns.plain()
		return
	}
	common, ok := commonType(approve, fallback)
	if !ok {
		c.report(d.Fallback.Result.syntax.Range(), "Branches give different types", "approve gives %s, and fallback gives %s. Make them the same, or declare returns = TYPE.", TypeName(approve), TypeName(fallback))
	}
	d.Action.Result = common
}

// standBefore gives a decision the signature of the action that it stands before.
func (c *compiler) standBefore(d *Decision) {
	at := d.before.Expr.Range()
	if len(d.Action.Params) > 0 || d.returns != nil {
		c.report(at, "Types declared twice", "A decision with before takes that action's arguments and gives its result. Remove its input blocks and returns.")
	}
	if d.Before = c.named(d.before, "before = pilot.review"); d.Before == nil {
		d.Action.unresolved, d.returns = true, &anything
		return
	}
	d.Action.Params, d.Action.unresolved, d.returns = d.Before.Params, d.Before.unresolved, resultConstraint(d.Before)
}

// resultConstraint is what something that stands in for the action must give.
func resultConstraint(action *Action) *constraint {
	if decl := action.Decl(); decl != nil && decl.returns != nil {
		return decl.returns
	}
	return &constraint{Type: action.Result}
}

// keepTypes holds a replacement to the signature of the built-in that it replaces.
func (c *compiler) keepTypes(decl *Decl) {
	original := decl.replaces
	if original == nil || !c.check(original, decl.Range) || decl.Action.unresolved {
		return
	}
	changed := func(format string, args ...any) {
		c.report(decl.Range, "Replacement changes a type", "This replaces the built-in %s, so "+format+". Keep that, or choose another name.", append([]any{original.Name}, args...)...)
	}
	if d := decl.Action.Decision; d != nil && d.Before != original.Decision.Before {
		changed("it must stand before the same action, or before none, as that does")
		return
	}
	for _, want := range original.Params {
		switch got := decl.Action.Param(want.Name); {
		case got == nil || !got.Type.Equals(want.Type):
			changed("it needs the input %q of type %s", want.Name, TypeName(want.Type))
		case got.Required() && !want.Required():
			changed("its input %q needs a default", want.Name)
		}
	}
	for _, got := range decl.Action.Params {
		if got.Required() && original.Param(got.Name) == nil {
			changed("its new input %q needs a default", got.Name)
		}
	}
	if decl.returns == nil {
		decl.returns = resultConstraint(original)
	} else if !decl.returns.plain().Equals(original.Result.WithoutOptionalAttributesDeep()) {
		changed("it must return %s", TypeName(original.Result))
	}
}

func (e env) statements(statements []Statement) {
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *Step:
			e.step(statement)
		case *Require:
			e.condition(statement.That)
			e.expr(statement.Message, text)
		}
	}
}

// result checks a body's result and returns its type.
func (e env) result(result *Expr, declared *constraint) cty.Type {
	if declared == nil {
		return e.expr(result, anything).Type()
	}
	e.expr(result, *declared)
	return declared.plain()
}

func (e env) step(step *Step) {
	e.condition(step.When)
	inner, repeated := e.forEach(step.ForEach)
	step.Action = e.resolve(step.actionName, step.actionRange)
	signature := step.Action
	if signature == nil {
		signature = &Action{Result: cty.DynamicPseudoType, unresolved: true}
	}
	result := signature.Result
	for _, arg := range step.Args {
		if arg.Name == typedArgument && (signature.Schema != nil || signature.unresolved) {
			result = e.typedResult(step, signature, arg.Value)
			continue
		}
		if param := signature.Param(arg.Name); param != nil {
			inner.argument(arg.Value, param.constraint())
			continue
		}
		inner.expr(arg.Value, anything)
		if !signature.unresolved {
			e.report(arg.nameRange, "Unknown argument", "%s", signature.unknownArgument(arg.Name))
		}
	}
	for _, param := range signature.Params {
		if param.Required() && !slices.ContainsFunc(step.Args, func(arg Arg) bool { return arg.Name == param.Name }) {
			e.report(step.Range, "Missing argument", "%s Add %s = ….", signature.missingArgument(&param), param.Name)
		}
	}
	step.result = repeated(result.WithoutOptionalAttributesDeep())
	e.argument(step.Otherwise, constraint{Type: repeated(result)})
	e.ran[step.Name] = step
}

// typedResult reads a step's `returns = TYPE`, and gives the type of the step's result.
func (e env) typedResult(step *Step, signature *Action, returns *Expr) cty.Type {
	if signature.unresolved {
		return signature.Result
	}
	step.returns = new(e.decodeType(returns.syntax))
	returns.constant = signature.Schema(step.returns.Type)
	attrs := maps.Clone(signature.Result.AttributeTypes())
	attrs[typedValue] = step.returns.Type
	return cty.Object(attrs)
}

// onlyReads reports whether a checked step is known to change nothing.
func (s *Step) onlyReads() bool {
	test := s.Action.ReadsWith
	if test == nil {
		return s.Action.ReadOnly
	}
	value := cty.NullVal(cty.DynamicPseudoType)
	if i := slices.IndexFunc(s.Args, func(arg Arg) bool { return arg.Name == test.Name }); i >= 0 {
		value = s.Args[i].Value.constant
	}
	return value != cty.NilVal && test.Holds(value)
}

// forEach returns the environment inside a repeated block, and a function from one instance's type to that of all.
func (e env) forEach(forEach *Expr) (inner env, repeated func(cty.Type) cty.Type) {
	if forEach == nil {
		return e, func(ty cty.Type) cty.Type { return ty }
	}
	collection := e.expr(forEach, anything).Type()
	key, element := e.members(collection, forEach.syntax.Range())
	inner = e.with("each", cty.UnknownVal(cty.Object(map[string]cty.Type{"key": key, "value": element})))
	switch {
	case isSequence(collection):
		return inner, cty.List
	case isMapping(collection):
		return inner, cty.Map
	}
	return inner, func(cty.Type) cty.Type { return cty.DynamicPseudoType }
}

// members returns the types of a collection's keys and elements. It reports anything that is not one.
func (e env) members(collection cty.Type, at hcl.Range) (key, element cty.Type) {
	switch {
	case collection.IsSetType():
		return collection.ElementType(), collection.ElementType()
	case isSequence(collection):
		return cty.Number, elementType(collection)
	case isMapping(collection):
		return cty.String, elementType(collection)
	case collection != cty.DynamicPseudoType:
		e.report(at, "Collection required", "This is a %s, but a list or a map is needed. Put a single value in brackets.", collection.FriendlyName())
	}
	return cty.DynamicPseudoType, cty.DynamicPseudoType
}

// question checks a question and returns the type of answer.NAME.
func (e env) question(q *Question) cty.Type {
	inner, repeated := e.forEach(q.ForEach)
	inner.expr(q.Text, text)
	inner.expr(q.Match, text)
	inner.expr(q.Within, text)
	if q.Options == nil {
		return repeated(answerType(cty.Bool))
	}
	options := inner.expr(q.Options, anything).Type()
	_, member := inner.members(options, q.Options.syntax.Range())
	option := member
	if isMapping(options) {
		option = cty.String
	}
	if q.Label == nil && member != cty.DynamicPseudoType && !member.IsPrimitiveType() {
		e.report(q.Options.syntax.Range(), "Missing label", "These options are not text, so say what the model reads for each, as in label = option.name.")
	}
	inner.with("option", cty.UnknownVal(option)).expr(q.Label, text)
	return repeated(answerType(option))
}

// expr checks an expression and prepares it to give values of the wanted type.
// It returns what is known of its value before conversion.
func (e env) expr(expr *Expr, want constraint) cty.Value {
	if expr == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	problems := len(e.diags)
	e.reader, expr.want = expr, want
	value := e.infer(expr.syntax)
	expr.inferred = value.Type()
	converted, err := want.convert(value)
	if err != nil {
		e.report(expr.syntax.Range(), "Wrong type", "%q must be %s: %v.", expr.name, briefTypeName(want.Type), err)
		return cty.DynamicVal
	}
	e.checkAttributeNames(expr.syntax, want.Type)
	if len(e.diags) == problems && value.IsWhollyKnown() {
		expr.constant = converted
	}
	return value
}

// argument is stricter than expr: text that is known only at run time does not pass for a number or a bool.
func (e env) argument(expr *Expr, want constraint) {
	value := e.expr(expr, want)
	if !value.IsKnown() && value.Type() == cty.String && (want.Type == cty.Number || want.Type == cty.Bool) {
		e.report(expr.syntax.Range(), "Wrong type", "%q must be a %s, but this is a string. Compare it with something, or convert it with to%[2]s().", expr.name, TypeName(want.Type))
	}
}

func (e env) condition(expr *Expr) { e.argument(expr, truth) }

// checkAttributeNames reports attributes of an object literal that conversion would drop in silence.
func (e env) checkAttributeNames(syntax hclsyntax.Expression, want cty.Type) {
	switch syntax := syntax.(type) {
	case *hclsyntax.ParenthesesExpr:
		e.checkAttributeNames(syntax.Expression, want)
	case *hclsyntax.ConditionalExpr:
		e.checkAttributeNames(syntax.TrueResult, want)
		e.checkAttributeNames(syntax.FalseResult, want)
	case *hclsyntax.ForExpr:
		if want.IsCollectionType() {
			e.checkAttributeNames(syntax.ValExpr, want.ElementType())
		}
	case *hclsyntax.TupleConsExpr:
		for _, element := range syntax.Exprs {
			if want.IsCollectionType() {
				e.checkAttributeNames(element, want.ElementType())
			}
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range syntax.Items {
			key, _ := item.KeyExpr.Value(nil)
			switch {
			case want.IsMapType():
				e.checkAttributeNames(item.ValueExpr, want.ElementType())
			case !want.IsObjectType() || !key.IsKnown() || key.IsNull() || key.Type() != cty.String:
			case want.HasAttribute(key.AsString()):
				e.checkAttributeNames(item.ValueExpr, want.AttributeType(key.AsString()))
			default:
				e.report(item.KeyExpr.Range(), "Unknown attribute", "The expected object has no attribute %q. %s", key.AsString(), Suggest(key.AsString(), maps.Keys(want.AttributeTypes())))
			}
		}
	}
}

func briefTypeName(ty cty.Type) string {
	if name := TypeName(ty); len(name) <= 80 {
		return "of type " + name
	}
	return "of another type"
}
