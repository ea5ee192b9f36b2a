package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// appendWords adds the text's words, in lower case. A symbol is a word, and so
// is each character of a script that is written without spaces.
func appendWords(words []string, text string) []string {
	if !isASCII(text) {
		text = strings.ReplaceAll(norm.NFKC.String(text), "’", "'")
	}
	text = strings.ToLower(text)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case isUnspaced(r):
			size = unspacedLength(text[i:], size)
		case isLetterOrDigit(r), r == '-' && startsWithDigit(text[i+1:]) && (i == 0 || text[i-1] == ' '):
			size = wordLength(text[i:], size)
		case r == '|' || !unicode.IsSymbol(r):
			i += size
			continue
		}
		words = append(words, strings.TrimSuffix(text[i:i+size], "'s"))
		i += size
	}
	return words
}

// wordLength keeps "1.5", "don't", "c++" and "c#" whole.
func wordLength(text string, end int) int {
	for end < len(text) {
		if c := text[end]; 'a' <= c && c <= 'z' {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		rest := text[end+size:]
		next, _ := utf8.DecodeRuneInString(rest)
		var inside bool
		switch r {
		case ' ':
		case '.', ',', ':', '/', '-':
			inside = startsWithDigit(text[end-1:]) && startsWithDigit(rest)
		case '\'':
			inside = unicode.IsLetter(next)
		case '+', '#':
			inside = !isLetterOrDigit(next)
		default:
			inside = isLetterOrDigit(r) && !isUnspaced(r) || unicode.IsMark(r)
		}
		if !inside {
			break
		}
		end += size
	}
	return end
}

// unspacedLength takes a word of the vocabulary, or else one character with its marks.
func unspacedLength(text string, end int) int {
	for _, word := range unspacedWords {
		if strings.HasPrefix(text, word) {
			return len(word)
		}
	}
	return len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsMark))
}

func isUnspaced(r rune) bool {
	const firstUnspaced = 0x0E00 // Thai
	return r >= firstUnspaced && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsNumber) }

func firstRune(word string) rune {
	r, _ := utf8.DecodeRuneInString(word)
	return r
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
