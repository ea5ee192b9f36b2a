package values

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
)

// Signature describes an action in the language's terms.
func Signature(a action.Action) (*dsl.Action, error) {
	signature := &dsl.Action{
		Name: a.Name, Doc: a.Doc, Result: TypeOf(a.Result), Calls: a.Calls,
		ReadOnly: a.Kind == action.ReadOnly, Check: a.Kind == action.Check, Verdict: a.Kind == action.Sealed,
	}
	if kind, _ := kindOf(a.Args); kind != "object" {
		return nil, fmt.Errorf("the arguments of %s must be an object with named fields", a.Name)
	}
	order := a.Args.PropertyOrder
	if len(order) != len(a.Args.Properties) {
		order = slices.Sorted(maps.Keys(a.Args.Properties))
	}
	for _, name := range order {
		if dsl.Reserved(name) {
			return nil, fmt.Errorf("%s has an argument named %q, which steps use themselves; rename it", a.Name, name)
		}
		schema := a.Args.Properties[name]
		_, nullable := kindOf(schema)
		param := dsl.Param{Name: name, Type: TypeOf(schema), NotNull: !nullable}
		if schema != nil {
			param.Doc = schema.Description
		}
		if !slices.Contains(a.Args.Required, name) {
			param.Default = absent(param.Type, nullable)
		}
		signature.Params = append(signature.Params, param)
	}
	return signature, nil
}

// absent is the value of an optional argument that was left out: what a Go action sees.
func absent(ty cty.Type, nullable bool) cty.Value {
	ty = ty.WithoutOptionalAttributesDeep()
	switch {
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case nullable:
	case ty == cty.String:
		return cty.StringVal("")
	case ty == cty.Number:
		return cty.Zero
	case ty == cty.Bool:
		return cty.False
	}
	return cty.NullVal(ty)
}

// kindOf returns a schema's one JSON type beside null, or "" if it has none or several.
func kindOf(schema *jsonschema.Schema) (kind string, nullable bool) {
	switch {
	case schema == nil:
	case schema.Type != "":
		return schema.Type, false
	case len(schema.Types) == 1:
		return schema.Types[0], false
	case len(schema.Types) == 2 && slices.Contains(schema.Types, "null"):
		return schema.Types[1-slices.Index(schema.Types, "null")], true
	}
	return "", true
}

// TypeOf gives the type that a JSON schema describes. What the language cannot express is `any`.
func TypeOf(schema *jsonschema.Schema) cty.Type {
	switch kind, _ := kindOf(schema); kind {
	case "string":
		return cty.String
	case "number", "integer":
		return cty.Number
	case "boolean":
		return cty.Bool
	case "array":
		return cty.List(TypeOf(schema.Items))
	case "object":
		if more := schema.AdditionalProperties; len(schema.Properties) == 0 && (more == nil || more.Not == nil) {
			return cty.Map(TypeOf(more))
		}
		attrs := make(map[string]cty.Type, len(schema.Properties))
		var optional []string
		for name, property := range schema.Properties {
			attrs[name] = TypeOf(property)
			if !slices.Contains(schema.Required, name) {
				optional = append(optional, name)
			}
		}
		return cty.ObjectWithOptionalAttrs(attrs, optional)
	}
	return cty.DynamicPseudoType
}
