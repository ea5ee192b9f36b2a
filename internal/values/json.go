// Package values converts between JSON, which actions speak, and cty, which flows compute with.
package values

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/engine/engine/dsl"
)

// ToJSON writes a value as plain JSON, with no type information.
func ToJSON(value cty.Value) (json.RawMessage, error) {
	return ctyjson.Marshal(value, value.Type())
}

// Same reports whether two values are written alike, so a list is the same as a tuple of its elements.
func Same(a, b cty.Value) bool {
	first, err := ToJSON(a)
	second, other := ToJSON(b)
	return err == nil && other == nil && bytes.Equal(first, second)
}

// Decoder reads JSON into flows. All outside text comes in through it.
// cty's own decoder is several times slower, and lets a number pass for a string.
type Decoder struct {
	// Mask replaces secrets in a string by their placeholders.
	Mask func(string) string
}

// Value reads JSON of a given type. A null list or map reads as empty, and unknown attributes are dropped.
func (d Decoder) Value(raw json.RawMessage, ty cty.Type) (cty.Value, error) {
	var parsed any
	if err := parse(raw, &parsed); err != nil {
		return cty.NilVal, err
	}
	return d.build(parsed, ty)
}

// Args reads a JSON object as the arguments of an action, and binds them.
func (d Decoder) Args(raw json.RawMessage, action *dsl.Action) (cty.Value, error) {
	var parsed map[string]any
	if err := parse(raw, &parsed); err != nil {
		return cty.NilVal, fmt.Errorf("the arguments of %s must be a JSON object: %w", action.Name, err)
	}
	args := make(map[string]cty.Value, len(parsed))
	for name, member := range parsed {
		ty := cty.DynamicPseudoType
		if param := action.Param(name); param != nil && (member != nil || param.Required()) {
			ty = param.Type
		}
		var err error
		if args[name], err = d.build(member, ty); err != nil {
			return cty.NilVal, fmt.Errorf("the argument %q of %s has the wrong type: %w", name, action.Name, err)
		}
	}
	return action.Bind(args)
}

func parse(raw json.RawMessage, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the JSON value")
	}
	return nil
}

func (d Decoder) build(parsed any, ty cty.Type) (cty.Value, error) {
	dynamic := ty == cty.DynamicPseudoType
	found := "an object"
	switch parsed := parsed.(type) {
	case nil:
		switch ty = ty.WithoutOptionalAttributesDeep(); {
		case ty.IsListType():
			return cty.ListValEmpty(ty.ElementType()), nil
		case ty.IsMapType():
			return cty.MapValEmpty(ty.ElementType()), nil
		}
		return cty.NullVal(ty), nil
	case string:
		if found = "a string"; dynamic || ty == cty.String {
			return cty.StringVal(d.Mask(parsed)), nil
		}
	case bool:
		if found = "a bool"; dynamic || ty == cty.Bool {
			return cty.BoolVal(parsed), nil
		}
	case json.Number:
		if !dsl.NumberInBounds([]byte(parsed)) {
			return cty.NilVal, fmt.Errorf("a number may have at most %d characters and an exponent of at most %d", dsl.MaxNumberLength, dsl.MaxExponent)
		}
		if found = "a number"; dynamic || ty == cty.Number {
			return cty.ParseNumberVal(string(parsed))
		}
	case []any:
		if found = "a list"; dynamic || ty.IsListType() || ty.IsSetType() || ty.IsTupleType() {
			return d.buildList(parsed, ty)
		}
	case map[string]any:
		if ty.IsObjectType() {
			return d.buildObject(parsed, ty)
		}
		if dynamic || ty.IsMapType() {
			return d.buildMap(parsed, ty)
		}
	}
	return cty.NilVal, fmt.Errorf("expected %s, found %s", ty.FriendlyNameForConstraint(), found)
}

func elementType(ty cty.Type) cty.Type {
	if ty.IsCollectionType() {
		return ty.ElementType()
	}
	return cty.DynamicPseudoType
}

func (d Decoder) buildList(parsed []any, ty cty.Type) (cty.Value, error) {
	element, members := elementType(ty), make([]cty.Value, len(parsed))
	for i, member := range parsed {
		var err error
		if members[i], err = d.build(member, element); err != nil {
			return cty.NilVal, fmt.Errorf("[%d]: %w", i, err)
		}
	}
	switch {
	case element.HasDynamicTypes(): // its members may differ
		return cty.TupleVal(members), nil
	case len(members) == 0:
		return d.build(nil, cty.List(element))
	}
	return cty.ListVal(members), nil
}

func (d Decoder) buildMap(parsed map[string]any, ty cty.Type) (cty.Value, error) {
	element, members := elementType(ty), make(map[string]cty.Value, len(parsed))
	for key, member := range parsed {
		var err error
		key = d.Mask(key)
		if members[key], err = d.build(member, element); err != nil {
			return cty.NilVal, fmt.Errorf("[%q]: %w", key, err)
		}
	}
	switch {
	case element.HasDynamicTypes():
		return cty.ObjectVal(members), nil
	case len(members) == 0:
		return d.build(nil, ty)
	}
	return cty.MapVal(members), nil
}

func (d Decoder) buildObject(parsed map[string]any, ty cty.Type) (cty.Value, error) {
	attrs := make(map[string]cty.Value, len(ty.AttributeTypes()))
	for name, attrType := range ty.AttributeTypes() {
		member, present := parsed[name]
		var err, missing error
		if !present && !ty.AttributeOptional(name) {
			missing = errors.New("it is missing")
		}
		attrs[name], err = d.build(member, attrType)
		if err = cmp.Or(missing, err); err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", name, err)
		}
	}
	return cty.ObjectVal(attrs), nil
}
