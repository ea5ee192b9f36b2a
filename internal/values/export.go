package values

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
)

// ArgsSchema describes an action's arguments for callers outside the engine.
func ArgsSchema(a *dsl.Action) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, param := range a.Params {
		property := schemaOf(param.Type)
		property.Description = param.Doc
		schema.Properties[param.Name], schema.PropertyOrder = property, append(schema.PropertyOrder, param.Name)
		if param.Required() {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return schema
}

func schemaOf(ty cty.Type) *jsonschema.Schema {
	switch {
	case ty == cty.String:
		return &jsonschema.Schema{Type: "string"}
	case ty == cty.Number:
		return &jsonschema.Schema{Type: "number"}
	case ty == cty.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case ty.IsListType() || ty.IsSetType() || ty.IsTupleType():
		return &jsonschema.Schema{Type: "array", Items: schemaOf(elementType(ty))}
	case ty.IsMapType():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(ty.ElementType())}
	case ty.IsObjectType():
		schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			if schema.Properties[name] = schemaOf(ty.AttributeType(name)); !ty.AttributeOptional(name) {
				schema.Required = append(schema.Required, name)
			}
		}
		return schema
	}
	// An empty schema would be written as `true`, which some clients refuse.
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean", "array", "object", "null"}}
}

// typeAsSchema gives a type's JSON schema as a value.
func typeAsSchema(ty cty.Type) cty.Value {
	encoded, _ := json.Marshal(schemaOf(ty))                                       // a schema always marshals
	value, _ := Decoder{Mask: strings.Clone}.Value(encoded, cty.DynamicPseudoType) // and reads back
	return value
}
