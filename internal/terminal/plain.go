// Package terminal makes text safe to print.
package terminal

import (
	"strings"
	"unicode"
)

// Plain keeps text from pages, models and plugins from acting as terminal commands.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
