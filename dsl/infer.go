package dsl

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// infer checks an expression and returns what is known of its value before the run.
//
// HCL's own evaluation over unknown values skips the arms of conditionals and
// the bodies of for expressions. So infer visits every node itself, and lets
// HCL evaluate each one with its operands replaced by what was inferred for them.
func (e env) infer(syntax hclsyntax.Expression) cty.Value {
	switch node := syntax.(type) {
	case *hclsyntax.ParenthesesExpr:
		return e.infer(node.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.infer(node.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return e.reference(node.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.infer(node.Source), "This value", node.Traversal)
	case *hclsyntax.AnonSymbolExpr:
		return e.vars[splatElement]
	case *hclsyntax.SplatExpr:
		return e.inferSplat(node)
	case *hclsyntax.ForExpr:
		return e.inferFor(node)
	case *hclsyntax.FunctionCallExpr:
		return e.inferCall(node)
	case *hclsyntax.BinaryOpExpr:
		return e.inferOperation(node)
	case *hclsyntax.IndexExpr:
		return e.inferIndex(node)
	case *hclsyntax.ConditionalExpr:
		return e.inferConditional(node)
	case *hclsyntax.TemplateExpr:
		return e.inferTemplate(node)
	case *hclsyntax.TemplateJoinExpr:
		e.infer(node.Tuple)
		return cty.UnknownVal(cty.String)
	case *hclsyntax.UnaryOpExpr:
		operation := *node
		operation.Val = e.operand(node.Val, node.Op.Type)
		return e.evaluate(&operation)
	case *hclsyntax.TupleConsExpr:
		elements := make([]cty.Value, len(node.Exprs))
		for i, element := range node.Exprs {
			elements[i] = e.infer(element)
		}
		return cty.TupleVal(elements)
	case *hclsyntax.ObjectConsExpr:
		return e.inferObject(node)
	case *hclsyntax.ObjectConsKeyExpr:
		if _, bare := node.Wrapped.(*hclsyntax.ScopeTraversalExpr); !bare && hcl.ExprAsKeyword(node.Wrapped) == "" || node.ForceNonLiteral {
			return e.infer(node.Wrapped)
		}
	}
	return e.evaluate(syntax)
}

// splatElement stands for the element in a[*].b. No variable can have this name.
const splatElement = "*"

func (e env) evaluate(syntax hclsyntax.Expression) cty.Value {
	value, diags := syntax.Value(functionsOnly)
	if !e.add(diags) {
		return cty.DynamicVal
	}
	return value
}

func (e env) inferred(syntax hclsyntax.Expression) *hclsyntax.LiteralValueExpr {
	return &hclsyntax.LiteralValueExpr{Val: e.infer(syntax), SrcRange: syntax.Range()}
}

// operand is inferred, and refuses text where HCL would try to convert it at run time.
func (e env) operand(syntax hclsyntax.Expression, want cty.Type) *hclsyntax.LiteralValueExpr {
	operand := e.inferred(syntax)
	if operand.Val.Type() == cty.String && want.IsPrimitiveType() {
		e.report(syntax.Range(), "Wrong type", "This is a string, but a %s is needed. Convert it with to%[1]s(); join text as \"${a}${b}\".", TypeName(want))
		operand.Val = cty.UnknownVal(want)
	}
	return operand
}

func (e env) inferOperation(node *hclsyntax.BinaryOpExpr) cty.Value {
	if exact, ok := decimalOps[node.Op]; ok {
		node.Op = exact
	}
	want := node.Op.Impl.Params()[0].Type
	left, right := e.operand(node.LHS, want), e.operand(node.RHS, want)
	if node.Op == hclsyntax.OpEqual || node.Op == hclsyntax.OpNotEqual {
		a, b := left.Val.Type(), right.Val.Type()
		if _, ok := commonType(a, b); !ok && (a.IsPrimitiveType() || b.IsPrimitiveType()) {
			e.report(node.Range(), "Comparison of different types", "A %s never equals a %s. Convert one side, with tonumber() or tostring() for example.", a.FriendlyName(), b.FriendlyName())
		}
		if a.IsListType() && b.IsTupleType() || a.IsTupleType() && b.IsListType() {
			e.report(node.Range(), "Comparison of different types", "A list never equals a literal in brackets. Compare length(), or jsonencode() of both sides.")
		}
	}
	result := e.evaluate(&hclsyntax.BinaryOpExpr{LHS: left, Op: node.Op, RHS: right, SrcRange: node.SrcRange})
	if !left.Val.IsWhollyKnown() || !right.Val.IsWhollyKnown() {
		return cty.UnknownVal(node.Op.Type)
	}
	return result
}

func (e env) inferConditional(node *hclsyntax.ConditionalExpr) cty.Value {
	condition := e.operand(node.Condition, cty.Bool)
	yes, no := e.inferred(node.TrueResult), e.inferred(node.FalseResult)
	common, identical := commonType(yes.Val.Type(), no.Val.Type())
	if identical && !condition.Val.IsKnown() {
		// Only the condition is left to check, and HCL would lose the type of [] or null in an arm.
		yes.Val, no.Val = cty.UnknownVal(common), cty.UnknownVal(common)
	}
	result := e.evaluate(&hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: node.SrcRange})
	if !condition.Val.IsKnown() {
		return cty.UnknownVal(result.Type())
	}
	return result
}

func (e env) inferIndex(node *hclsyntax.IndexExpr) cty.Value {
	index := *node
	collection, key := e.inferred(node.Collection), e.inferred(node.Key)
	index.Collection, index.Key = collection, key
	result := e.evaluate(&index)
	if !key.Val.IsKnown() {
		return cty.UnknownVal(elementType(collection.Val.Type()))
	}
	return result
}

func (e env) inferTemplate(node *hclsyntax.TemplateExpr) cty.Value {
	if node.IsStringLiteral() {
		return e.evaluate(node)
	}
	template := hclsyntax.TemplateExpr{SrcRange: node.SrcRange}
	for _, syntax := range node.Parts {
		part := e.inferred(syntax)
		if ty := part.Val.Type(); isSequence(ty) || isMapping(ty) {
			e.report(syntax.Range(), "Collection in a template", "A %s cannot be part of a text. Use join() or jsonencode(), or name one of its members.", ty.FriendlyName())
			part.Val = cty.DynamicVal
		}
		template.Parts = append(template.Parts, part)
	}
	return e.evaluate(&template)
}

func (e env) inferObject(node *hclsyntax.ObjectConsExpr) cty.Value {
	object, keys := *node, names{}
	object.Items = make([]hclsyntax.ObjectConsItem, len(node.Items))
	for i, item := range node.Items {
		key := e.inferred(item.KeyExpr)
		if key.Val.Type() == cty.String && key.Val.IsKnown() && !key.Val.IsNull() {
			e.claim(keys, "key", key.Val.AsString(), key.SrcRange)
		}
		object.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: e.inferred(item.ValueExpr)}
	}
	return e.evaluate(&object)
}

func (e env) inferSplat(node *hclsyntax.SplatExpr) cty.Value {
	element := e.infer(node.Source).Type()
	if isSequence(element) {
		element = elementType(element)
	} else if element.IsMapType() {
		e.report(node.MarkerRange, "List required", "[*] does not go through a map's elements. Write values(…)[*].")
		element = cty.DynamicPseudoType
	}
	return cty.UnknownVal(cty.List(e.with(splatElement, cty.UnknownVal(element)).infer(node.Each).Type()))
}

func (e env) inferFor(node *hclsyntax.ForExpr) cty.Value {
	key, element := e.members(e.infer(node.CollExpr).Type(), node.CollExpr.Range())
	body := e.with(node.ValVar, cty.UnknownVal(element))
	if node.KeyVar != "" {
		body = body.with(node.KeyVar, cty.UnknownVal(key))
	}
	if node.CondExpr != nil {
		body.mustConvert(body.operand(node.CondExpr, cty.Bool), truth, "The condition of a for expression")
	}
	result := body.infer(node.ValExpr).Type()
	if node.KeyExpr == nil {
		return cty.UnknownVal(cty.List(result))
	}
	body.mustConvert(body.inferred(node.KeyExpr), text, "The key of a for expression")
	if node.Group {
		result = cty.List(result)
	}
	return cty.UnknownVal(cty.Map(result))
}

func (e env) mustConvert(inferred *hclsyntax.LiteralValueExpr, want constraint, what string) {
	if _, err := want.convert(inferred.Val); err != nil {
		e.report(inferred.SrcRange, "Wrong type", "%s must be a %s, not a %s.", what, TypeName(want.Type), inferred.Val.Type().FriendlyName())
	}
}

func (e env) inferCall(node *hclsyntax.FunctionCallExpr) cty.Value {
	call := *node
	call.Args = make([]hclsyntax.Expression, len(node.Args))
	types := make([]cty.Type, len(node.Args))
	for i, arg := range node.Args {
		inferred := e.inferred(arg)
		call.Args[i], types[i] = inferred, inferred.Val.Type()
	}
	if _, ok := functions[node.Name]; !ok {
		e.report(node.NameRange, "Unknown function", "There is no function %q. %s", node.Name, Suggest(node.Name, maps.Keys(functions)))
		return cty.DynamicVal
	}
	result := e.evaluate(&call)
	// These give one of their arguments, or a list like them, but cty cannot tell that of unknown values.
	if result.Type() == cty.DynamicPseudoType && !result.IsKnown() && !node.ExpandFinal {
		switch common, _ := commonType(types...); node.Name {
		case "try", "coalesce":
			return cty.UnknownVal(common)
		case "concat":
			return cty.UnknownVal(cty.List(elementType(common)))
		}
	}
	return result
}
