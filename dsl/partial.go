package dsl

import (
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"
)

// complete fills in the attributes that a test left out of an object, so that a
// page or a result needs only those that matter. It refuses unknown ones.
func complete(value cty.Value, want cty.Type) (cty.Value, error) {
	if !value.IsKnown() || value.IsNull() {
		return value, nil
	}
	var err error
	switch ty := value.Type(); {
	case want.IsCollectionType() && isSequence(ty):
		members := value.AsValueSlice()
		for i := range members {
			if members[i], err = complete(members[i], want.ElementType()); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.TupleVal(members), nil
	case want.IsObjectType() && isMapping(ty):
		attrs := empty(want).AsValueMap()
		for name, attr := range value.AsValueMap() {
			if !want.HasAttribute(name) {
				return cty.NilVal, fmt.Errorf("there is no attribute %q. %s", name, Suggest(name, maps.Keys(want.AttributeTypes())))
			}
			if attrs[name], err = complete(attr, want.AttributeType(name)); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(attrs), nil
	}
	return value, nil
}

// empty is what a value is when nothing was said of it. An optional attribute is null.
func empty(ty cty.Type) cty.Value {
	if !ty.IsObjectType() {
		return Zero(ty)
	}
	attrs := map[string]cty.Value{}
	for name, attrType := range ty.AttributeTypes() {
		if attrs[name] = empty(attrType); ty.AttributeOptional(name) && !attrType.IsListType() {
			attrs[name] = cty.NullVal(attrType.WithoutOptionalAttributesDeep())
		}
	}
	return cty.ObjectVal(attrs)
}

// Zero is "", 0, false, an empty list or map, and null for any other type.
func Zero(ty cty.Type) cty.Value {
	switch ty = ty.WithoutOptionalAttributesDeep(); {
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	case ty == cty.String:
		return cty.StringVal("")
	case ty == cty.Number:
		return cty.Zero
	case ty == cty.Bool:
		return cty.False
	}
	return cty.NullVal(ty)
}
