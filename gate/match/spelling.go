package match

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// alike reports whether two words are the same but for a plural ending, accents
// or a slip of the finger. A changed letter is never a slip: edit distance
// would take "shipping" for "shopping" and "contact" for "contract".
func alike(a, b string) bool {
	if a == b {
		return true
	}
	if !isASCII(a) || !isASCII(b) {
		return withoutAccents(a) == withoutAccents(b)
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < 3 || a[0] != b[0] || hasDigit(a) || hasDigit(b) {
		return false
	}
	return isPlural(a, b) || isSlip(a, b)
}

func isPlural(one, many string) bool {
	if stem, ok := strings.CutSuffix(many, "ies"); ok && one == stem+"y" {
		return true
	}
	switch ending, ok := strings.CutPrefix(many, one); {
	case !ok:
		return false
	case ending == "es":
		return strings.ContainsAny(one[len(one)-1:], "sxzho")
	default:
		return ending == "s" && many != "news" && many != "https"
	}
}

// isSlip allows, in a long word, two swapped neighbours, a doubled letter or a lost one.
func isSlip(short, long string) bool {
	const swapFrom, lossFrom = 6, 8 // shorter words have too many real neighbours
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	switch {
	case len(short) < swapFrom:
		return false
	case len(short) == len(long):
		return same+1 < len(short) && short[same] == long[same+1] && short[same+1] == long[same] && short[same+2:] == long[same+2:]
	case len(short)+1 == len(long) && short[same:] == long[same+1:]:
		return long[same] == long[same-1] || len(short) >= lossFrom && same > 1 && same < len(short)-1
	}
	return false
}

// withoutAccents drops the marks of Latin, Greek and Cyrillic letters. Those of other scripts are vowels or tones.
func withoutAccents(word string) string {
	return strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36F {
			return -1
		}
		return r
	}, norm.NFD.String(word))
}

// joins reports whether whole is the two words written as one, as "login" is "log in".
func joins(whole string, words []string) bool {
	return len(words) >= 2 && len(whole) == len(words[0])+len(words[1]) &&
		strings.HasPrefix(whole, words[0]) && strings.HasSuffix(whole, words[1]) && !hasDigit(whole)
}
