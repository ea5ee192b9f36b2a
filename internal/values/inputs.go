package values

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
)

// Text is an input as a person typed it. For a string input it is the string;
// for any other it is read as JSON, so 3, true and ["a", "b"] all work.
type Text string

// Inputs binds values that encoding/json can write, or [Text], as an action's arguments.
func (d Decoder) Inputs(inputs map[string]any, target *dsl.Action) (cty.Value, error) {
	plain := make(map[string]any, len(inputs))
	for name, value := range inputs {
		plain[name] = value
		text, typed := value.(Text)
		param := target.Param(name)
		switch {
		case !typed || param == nil || param.Type == cty.String:
		case json.Valid([]byte(text)):
			plain[name] = json.RawMessage(text)
		case param.Type == cty.Bool && json.Valid([]byte(strings.ToLower(string(text)))):
			plain[name] = json.RawMessage(strings.ToLower(string(text)))
		case param.Type != cty.DynamicPseudoType:
			return cty.NilVal, fmt.Errorf("the input %q is %.60q, which is no %s; write it as JSON, such as %s", name, d.Mask(string(text)), dsl.TypeName(param.Type), example(param.Type))
		}
	}
	encoded, err := json.Marshal(plain)
	if err != nil {
		return cty.NilVal, fmt.Errorf("the inputs of %s: %w", target.Name, err)
	}
	return d.Args(encoded, target)
}

func example(ty cty.Type) string {
	switch {
	case ty == cty.Number:
		return "2.5 or -4"
	case ty == cty.Bool:
		return "true or false"
	case ty.IsMapType() || ty.IsObjectType():
		return `{"name": "a"}`
	}
	return `["a", "b"]`
}

// Check is [Decoder.Inputs] for some of an action's arguments.
func (d Decoder) Check(inputs map[string]any, target *dsl.Action) error {
	some := *target
	some.Params = slices.Clone(target.Params)
	for i, param := range some.Params {
		if _, given := inputs[param.Name]; !given {
			some.Params[i].Default = cty.NullVal(cty.DynamicPseudoType)
		}
	}
	_, err := d.Inputs(inputs, &some)
	return err
}
