package dsl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// constraint is a declared type, with the defaults of its optional attributes.
type constraint struct {
	cty.Type
	defaults *typeexpr.Defaults
	partial  bool // objects may leave attributes out
}

var (
	anything = constraint{Type: cty.DynamicPseudoType}
	text     = constraint{Type: cty.String}
	truth    = constraint{Type: cty.Bool}
)

// plain is the type of a value that was converted to the constraint.
func (c constraint) plain() cty.Type { return c.WithoutOptionalAttributesDeep() }

func (c constraint) convert(value cty.Value) (cty.Value, error) {
	if c.Type == cty.DynamicPseudoType || c.defaults == nil && value.Type().Equals(c.Type) {
		return value, nil
	}
	if c.partial {
		var err error
		if value, err = complete(value, c.Type); err != nil {
			return cty.NilVal, err
		}
	}
	if c.defaults != nil {
		value = c.defaults.Apply(value)
	}
	converted, err := convertMembers(value, c.Type)
	if inner, ok := errors.AsType[cty.PathError](err); ok && len(inner.Path) > 0 {
		err = fmt.Errorf("%s: %w", pathName(inner.Path), err)
	}
	return converted, err
}

// convertMembers converts so that `any` inside a collection lets each member keep
// its own type. cty would look for one type that fits all, and JSON has none.
func convertMembers(value cty.Value, want cty.Type) (cty.Value, error) {
	if !want.HasDynamicTypes() || !value.IsKnown() || value.IsNull() {
		return convert.Convert(value, want)
	}
	switch ty := value.Type(); {
	case want.IsListType() && isSequence(ty):
		members := value.AsValueSlice()
		for i, member := range members {
			var err error
			if members[i], err = convertMembers(member, want.ElementType()); err != nil {
				return cty.NilVal, cty.IndexIntPath(i).NewError(err)
			}
		}
		return cty.TupleVal(members), nil
	case want.IsMapType() && isMapping(ty):
		attrs := map[string]cty.Type{}
		for key := range value.AsValueMap() {
			attrs[key] = want.ElementType()
		}
		return convertAttributes(value, cty.Object(attrs))
	case want.IsObjectType() && isMapping(ty):
		return convertAttributes(value, want)
	}
	return convert.Convert(value, want)
}

func convertAttributes(value cty.Value, want cty.Type) (cty.Value, error) {
	given, attrs := value.AsValueMap(), map[string]cty.Value{}
	for name, ty := range want.AttributeTypes() {
		attr, ok := given[name]
		if !ok && !want.AttributeOptional(name) {
			return cty.NilVal, fmt.Errorf("attribute %q is required", name)
		} else if !ok {
			attr = cty.NullVal(ty.WithoutOptionalAttributesDeep())
		}
		var err error
		if attrs[name], err = convertMembers(attr, ty); err != nil {
			return cty.NilVal, cty.GetAttrPath(name).NewError(err)
		}
	}
	return cty.ObjectVal(attrs), nil
}

func pathName(path cty.Path) string {
	var name strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			name.WriteString("." + step.Name)
		case cty.IndexStep:
			if key, err := convert.Convert(step.Key, cty.String); err == nil && key.IsKnown() {
				name.WriteString("[" + key.AsString() + "]")
			}
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}

// TypeName writes a type as a flow file would.
func TypeName(ty cty.Type) string {
	switch {
	case ty.IsListType():
		return "list(" + TypeName(ty.ElementType()) + ")"
	case ty.IsMapType():
		return "map(" + TypeName(ty.ElementType()) + ")"
	case !ty.IsObjectType():
		return typeexpr.TypeString(ty)
	}
	var attrs []string // typeexpr leaves optional() out
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		written := TypeName(ty.AttributeType(name))
		if ty.AttributeOptional(name) {
			written = "optional(" + written + ")"
		}
		attrs = append(attrs, name+"="+written)
	}
	return "object({" + strings.Join(attrs, ",") + "})"
}

func (c *compiler) decodeType(written hcl.Expression) constraint {
	ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(c.expandTypeNames(written.(hclsyntax.Expression)))
	if !c.add(diags) {
		return anything
	}
	return constraint{Type: ty, defaults: defaults}
}

// expandTypeNames replaces names such as browser.page, which typeexpr does not know, by their definitions.
func (c *compiler) expandTypeNames(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		for i, arg := range expr.Args {
			if i == 0 { // a second argument is an optional attribute's default
				expr.Args[i] = c.expandTypeNames(arg)
			}
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range expr.Exprs {
			expr.Exprs[i] = c.expandTypeNames(element)
		}
	case *hclsyntax.ObjectConsExpr:
		for i, item := range expr.Items {
			expr.Items[i].ValueExpr = c.expandTypeNames(item.ValueExpr)
		}
	case *hclsyntax.TemplateExpr:
		c.report(expr.Range(), "Quoted type", "Write a type without quotes, as in type = string.")
		return typeSyntax(cty.DynamicPseudoType)
	case *hclsyntax.ScopeTraversalExpr:
		name, keywords := dottedName(expr), []string{"string", "number", "bool", "any"}
		if slices.Contains(keywords, name) || slices.Contains([]string{"list", "map", "set", "object", "tuple"}, name) {
			return expr
		}
		ty, ok := c.types[name]
		if !ok {
			c.report(expr.Range(), "Unknown type", "There is no type %q. %s", name, Suggest(name, slices.Values(slices.AppendSeq(keywords, maps.Keys(c.types)))))
			ty = cty.DynamicPseudoType
		}
		return typeSyntax(ty)
	}
	return expr
}

func typeSyntax(ty cty.Type) hclsyntax.Expression {
	expr, _ := hclsyntax.ParseExpression([]byte(TypeName(ty)), "", hcl.InitialPos)
	return expr
}

// dottedName reads a name such as pilot.review. It returns "" for any other expression.
func dottedName(expr hcl.Expression) string {
	traversal, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return ""
	}
	name := traversal.Traversal.RootName()
	for _, step := range traversal.Traversal[1:] {
		attr, ok := step.(hcl.TraverseAttr)
		if !ok {
			return ""
		}
		name += "." + attr.Name
	}
	return name
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() || ty.IsSetType() }
func isMapping(ty cty.Type) bool  { return ty.IsMapType() || ty.IsObjectType() }

// commonType returns the one type that all have, if there is one. Null, which
// has no type, fits any, and a literal fits the list or map that it spells.
func commonType(types ...cty.Type) (cty.Type, bool) {
	common := cty.DynamicPseudoType
	for _, ty := range types {
		var ok bool
		if common, ok = commonOfTwo(common, ty); !ok {
			return cty.DynamicPseudoType, false
		}
	}
	return common, true
}

func commonOfTwo(a, b cty.Type) (cty.Type, bool) {
	switch {
	case a == cty.DynamicPseudoType:
		return b, true
	case b == cty.DynamicPseudoType || a.Equals(b):
		return a, true
	case a.IsObjectType() && b.IsObjectType():
		attrs := maps.Clone(a.AttributeTypes())
		for name, ty := range b.AttributeTypes() {
			var ok bool
			if !a.HasAttribute(name) {
				return a, false
			}
			if attrs[name], ok = commonOfTwo(attrs[name], ty); !ok {
				return a, false
			}
		}
		return cty.Object(attrs), len(attrs) == len(b.AttributeTypes())
	case isSequence(a) && isSequence(b):
		element, ok := commonType(slices.Concat(memberTypes(a), memberTypes(b))...)
		return cty.List(element), ok
	case isMapping(a) && isMapping(b):
		element, ok := commonType(slices.Concat(memberTypes(a), memberTypes(b))...)
		return cty.Map(element), ok
	}
	return a, false
}

func memberTypes(ty cty.Type) []cty.Type {
	switch {
	case ty.IsTupleType():
		return ty.TupleElementTypes()
	case ty.IsObjectType():
		return slices.Collect(maps.Values(ty.AttributeTypes()))
	case ty.IsCollectionType():
		return []cty.Type{ty.ElementType()}
	}
	return nil
}

// elementType is the type of any one member of a collection, as far as it is known.
func elementType(ty cty.Type) cty.Type {
	element, _ := commonType(memberTypes(ty)...)
	return element
}
