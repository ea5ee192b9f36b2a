package browser

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/engine/engine/internal/secret"
)

// shorten cuts text that is already masked.
func shorten(text string, limit int) string { return (*secret.Vault)(nil).Clip(text, limit) }

// fold makes text comparable regardless of case, spacing and Unicode form.
func fold(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " "))
}

// indexPhrase finds a folded phrase in folded text, or gives -1. A match does not
// begin or end inside a word or number, so "row 25" is not in "row 250", nor "$42" in "-$42" or "$42.50".
func indexPhrase(text, phrase string) int {
	for from := 0; phrase != ""; {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(phrase)
		if !joins(text[:start], phrase) && !joins(phrase, text[end:]) && !cutsNumber(text[:start], phrase, text[end:]) {
			return start
		}
		from = start + 1
	}
	return -1
}

func hasPhrase(text, phrase string) bool { return indexPhrase(text, phrase) >= 0 }

// joins reports whether two texts run together into one word or number. Scripts
// that attach words without spaces never do.
func joins(left, right string) bool {
	a, _ := utf8.DecodeLastRuneInString(left)
	b, _ := utf8.DecodeRuneInString(right)
	spaced := func(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek) }
	return unicode.IsDigit(a) && unicode.IsDigit(b) || spaced(a) && spaced(b)
}

// Each pattern spans the edge of a match, which a NUL marks.
var (
	numberBefore = regexp.MustCompile(`\d[.,]\x00\d|(?:^|[^\pL\pN])[-−]\p{Sc}?\x00\p{Sc}?\d`)
	numberAfter  = regexp.MustCompile(`\d\x00[.,](?:[1-9]|0[1-9]|00\d)`) // 42 is 42.00
)

// cutsNumber reports whether a phrase leaves out the sign, the decimals or the thousands of a number at its edge.
func cutsNumber(before, phrase, after string) bool {
	const reach = 12
	return numberBefore.MatchString(before[max(0, len(before)-reach):]+"\x00"+phrase) || numberAfter.MatchString(phrase+"\x00"+after[:min(len(after), reach)])
}

// preferring keeps the candidates that pass the first test that any of them passes.
func preferring[T any](candidates []T, tests ...func(T) bool) []T {
	for _, test := range tests {
		if kept := slices.DeleteFunc(slices.Clone(candidates), func(c T) bool { return !test(c) }); len(kept) > 0 {
			return kept
		}
	}
	return nil
}

// bestMatches keeps the candidates whose label is the wanted text, or else those whose label has it.
func bestMatches[T any](candidates []T, wanted string, label func(T) string) []T {
	wanted = fold(wanted)
	return preferring(candidates,
		func(c T) bool { return fold(label(c)) == wanted },
		func(c T) bool { return hasPhrase(fold(label(c)), wanted) })
}
