package values

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
)

// Signer describes actions. It keeps the types of results, since many share one large schema.
type Signer map[*jsonschema.Schema]cty.Type

// Signature describes an action in the language's terms.
func (s Signer) Signature(a action.Action) (*dsl.Action, error) {
	if _, known := s[a.Result]; !known {
		s[a.Result] = TypeOf(a.Result)
	}
	signature := &dsl.Action{
		Name: a.Name, Doc: a.Doc, Result: s[a.Result], Calls: a.Calls,
		ReadOnly: a.Kind == action.ReadOnly, Check: a.Kind == action.Check, Verdict: a.Kind == action.Sealed,
	}
	if a.Typed {
		signature.Schema = typeAsSchema
	}
	if only := a.ReadsWith; only != nil {
		signature.ReadsWith = &dsl.ArgumentTest{Name: only.Argument, Holds: func(value cty.Value) bool {
			return value.IsNull() || slices.Contains(only.Values, strings.ToUpper(value.AsString()))
		}}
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
	if nullable && !ty.IsListType() {
		return cty.NullVal(ty.WithoutOptionalAttributesDeep())
	}
	return dsl.Zero(ty)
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
			// Left out, an attribute is null, which is just what a nullable text or number may be.
			if _, nullable := kindOf(property); !slices.Contains(schema.Required, name) || nullable && attrs[name].IsPrimitiveType() {
				optional = append(optional, name)
			}
		}
		return cty.ObjectWithOptionalAttrs(attrs, optional)
	}
	return cty.DynamicPseudoType
}

// Fits says why an action cannot be called in place of another, if it cannot.
func Fits(replacement, original action.Action) error {
	got, err := Signer{}.Signature(replacement)
	want, _ := Signer{}.Signature(original) // it is the engine's own
	if err != nil {
		return err
	}
	same := func(a, b cty.Type) bool {
		return a.WithoutOptionalAttributesDeep().Equals(b.WithoutOptionalAttributesDeep())
	}
	for _, param := range want.Params {
		if own := got.Param(param.Name); own == nil || !same(own.Type, param.Type) {
			return fmt.Errorf("needs the argument %q of type %s", param.Name, dsl.TypeName(param.Type))
		}
	}
	for _, own := range got.Params {
		if param := want.Param(own.Name); own.Required() && (param == nil || !param.Required()) {
			return fmt.Errorf("must not require the argument %q", own.Name)
		}
	}
	if !same(got.Result, want.Result) {
		return fmt.Errorf("must give %s", dsl.TypeName(want.Result))
	}
	return nil
}
