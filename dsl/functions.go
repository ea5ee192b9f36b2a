package dsl

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are cty's standard ones, under the names that Terraform gives them.
var functions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "int": stdlib.IntFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": limited(stdlib.FormatFunc, checkWidths), "formatlist": limited(stdlib.FormatListFunc, checkWidths), "indent": limited(stdlib.IndentFunc, checkIndent),
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"regexreplace": stdlib.RegexReplaceFunc, "replace": stdlib.ReplaceFunc, "split": stdlib.SplitFunc, "strlen": stdlib.StrlenFunc,
	"strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,

	"chunklist": stdlib.ChunklistFunc, "coalesce": stdlib.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc,
	"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "hasindex": stdlib.HasIndexFunc, "index": stdlib.IndexFunc,
	"keys": stdlib.KeysFunc, "length": lengthFunc, "lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc,
	"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,

	"sethaselement": stdlib.SetHasElementFunc, "setintersection": stdlib.SetIntersectionFunc, "setproduct": limited(stdlib.SetProductFunc, checkProduct),
	"setsubtract": stdlib.SetSubtractFunc, "setsymmetricdifference": stdlib.SetSymmetricDifferenceFunc, "setunion": stdlib.SetUnionFunc,

	"urlencode": urlEncodeFunc, "csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),

	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "anytrue": quantifier(true), "alltrue": quantifier(false),
}

// urlEncodeFunc makes text safe in a path segment and in a query alike.
var urlEncodeFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "text", Type: cty.String}},
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		return cty.StringVal(strings.ReplaceAll(url.QueryEscape(args[0].AsString()), "+", "%20")), nil
	},
})

// FunctionNames lists the language's functions in order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions)) }

// lengthFunc also counts a string's characters and an object's attributes: a for expression gives an object.
var lengthFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowDynamicType: true, AllowUnknown: true}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		switch ty := args[0].Type(); {
		case ty == cty.String:
			return stdlib.Strlen(args[0])
		case ty.IsObjectType():
			return cty.NumberIntVal(int64(len(ty.AttributeTypes()))), nil
		}
		return stdlib.Length(args[0])
	},
})

// quantifier makes anytrue or alltrue: the first element equal to decisive settles it. Null counts as false.
func quantifier(decisive bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, element := range args[0].Elements() {
				if !element.IsKnown() {
					return cty.UnknownVal(cty.Bool), nil
				}
				if element.RawEquals(cty.True) == decisive {
					return cty.BoolVal(decisive), nil
				}
			}
			return cty.BoolVal(!decisive), nil
		},
	})
}

// Number converts through decimal text, so that 0.8 from a model equals 0.8 in
// a flow file. A direct conversion keeps float64's binary error, and would put
// half of all two-digit probabilities above their own literal.
func Number(f float64) cty.Value {
	return cty.MustParseNumberVal(strconv.FormatFloat(f, 'g', -1, 64))
}

// decimalOps replace HCL's arithmetic, so that 0.6 * 0.6 is exactly 0.36.
var decimalOps = map[*hclsyntax.Operation]*hclsyntax.Operation{
	hclsyntax.OpAdd:      decimal(hclsyntax.OpAdd),
	hclsyntax.OpSubtract: decimal(hclsyntax.OpSubtract),
	hclsyntax.OpMultiply: decimal(hclsyntax.OpMultiply),
	hclsyntax.OpDivide:   decimal(hclsyntax.OpDivide),
	hclsyntax.OpModulo:   decimal(hclsyntax.OpModulo),
}

// decimal wraps an operation. cty computes with 154 digits; a result whose
// first 100 spell a much shorter decimal is that decimal.
func decimal(op *hclsyntax.Operation) *hclsyntax.Operation {
	return &hclsyntax.Operation{Type: cty.Number, Impl: function.New(&function.Spec{
		Params: op.Impl.Params(),
		Type:   function.StaticReturnType(cty.Number),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := op.Impl.Call(args)
			if err != nil || !result.IsKnown() {
				return result, err
			}
			number := result.AsBigFloat()
			if number.IsInf() {
				return cty.NilVal, function.NewArgErrorf(1, "division by zero")
			}
			if number.IsInt() {
				return result, nil
			}
			if digits := number.Text('g', 100); len(digits) <= 80 {
				return cty.ParseNumberVal(digits)
			}
			return result, nil
		},
	})}
}
