package batch

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/rows"
	"github.com/engine/engine/internal/values"
)

// Columns are those from which an action's arguments come, but for the ones that are fixed.
func Columns(target *dsl.Action, fixed map[string]any) (columns rows.Columns) {
	for _, param := range target.Params {
		if _, isFixed := fixed[param.Name]; isFixed {
			continue
		} else if param.Required() {
			columns.Required = append(columns.Required, param.Name)
		} else {
			columns.Optional = append(columns.Optional, param.Name)
		}
	}
	return columns
}

var (
	decimalComma = regexp.MustCompile(`^-?\d+,\d+$`)
	// thousands could also be a number with three decimals.
	thousands = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
)

// Inputs gives a row's cells as an action's inputs. An empty cell leaves an optional input at its default.
func Inputs(target *dsl.Action, table *rows.Table, row rows.Row, fixed map[string]any) (map[string]any, error) {
	if row.Err != nil {
		return nil, row.Err
	}
	inputs := make(map[string]any, len(target.Params))
	maps.Copy(inputs, fixed)
	for _, param := range target.Params {
		cell, present := row.Cells[param.Name]
		text, isText := cell.(string)
		if _, isFixed := fixed[param.Name]; isFixed || !present {
			continue
		}
		switch {
		case !isText:
			inputs[param.Name] = cell
		case text == "" && !param.Required():
		case text == "" && param.Type != cty.String:
			return nil, fmt.Errorf("%s is empty; give it a %s", param.Name, dsl.TypeName(param.Type))
		case param.Type == cty.Number:
			number, err := withPoint(table, text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", param.Name, err)
			}
			inputs[param.Name] = values.Text(number)
		default:
			inputs[param.Name] = values.Text(text)
		}
	}
	return inputs, nil
}

// withPoint gives a cell's number with a decimal point. It refuses one that could be read in two ways.
func withPoint(table *rows.Table, text string) (string, error) {
	switch {
	case table.DecimalComma && thousands.MatchString(text):
		return "", fmt.Errorf("%q may have decimals or thousands; write it with no separator, or with a fourth decimal", text)
	case table.DecimalComma && decimalComma.MatchString(text):
		return strings.Replace(text, ",", ".", 1), nil
	}
	return text, nil
}

// unused lists a table's columns that are no input.
func unused(table *rows.Table, columns rows.Columns) []string {
	return slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool {
		return slices.Contains(columns.Required, name) || slices.Contains(columns.Optional, name)
	})
}
