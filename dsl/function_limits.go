package dsl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// With these functions a short argument could ask for more memory than there is.
const (
	maxWidth   = 9999
	maxProduct = 100_000
)

var tooWide = regexp.MustCompile(`%[^%a-zA-Z]*\d{5}`)

// limited is a function that checks its arguments first. They may be unknown.
func limited(f function.Function, check func(args []cty.Value) error) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: f.ReturnTypeForValues,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if err := check(args); err != nil {
				return cty.NilVal, err
			}
			return f.Call(args)
		},
	})
}

func checkWidths(args []cty.Value) error {
	if args[0].IsKnown() && tooWide.MatchString(strings.ReplaceAll(args[0].AsString(), "%%", "x")) {
		return fmt.Errorf("a width or precision may be at most %d", maxWidth)
	}
	return nil
}

func checkIndent(args []cty.Value) error {
	if args[0].IsKnown() && args[0].GreaterThan(cty.NumberIntVal(maxWidth)).True() {
		return fmt.Errorf("an indent may be at most %d", maxWidth)
	}
	return nil
}

func checkProduct(args []cty.Value) error {
	size := 1.0
	for _, arg := range args {
		if arg.IsKnown() && arg.CanIterateElements() {
			size *= float64(arg.LengthInt())
		}
	}
	if size > maxProduct {
		return fmt.Errorf("a product may have at most %d elements", maxProduct)
	}
	return nil
}
