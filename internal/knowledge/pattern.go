package knowledge

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxPatternLength = 1000
	maxAlternatives  = 8 // groups such as {a,b}, which multiply the work of a match
)

// pattern is one of Explorbot's patterns for a URL or a heading.
type pattern struct {
	text  string
	regex *regexp.Regexp // for ^regex and ~regex~
}

func compile(text string) (pattern, error) {
	expression, isRegex := strings.CutPrefix(text, "^")
	if len(text) > 2 && text[0] == '~' && text[len(text)-1] == '~' {
		expression, isRegex = text[1:len(text)-1], true
	}
	switch {
	case len(text) > maxPatternLength:
		return pattern{}, fmt.Errorf("the pattern is longer than %d bytes; shorten it", maxPatternLength)
	case isRegex:
		regex, err := regexp.Compile(expression)
		if err != nil {
			return pattern{}, fmt.Errorf("%w; use Go's syntax, which has no lookaround or backreferences", err)
		}
		return pattern{text, regex}, nil
	case strings.Count(text, "{") > maxAlternatives:
		return pattern{}, fmt.Errorf("the pattern has more than %d groups in braces; write it as a ~regex~", maxAlternatives)
	}
	return pattern{text: text}, nil
}

var relativePath = regexp.MustCompile(`^[\pL\pN#][^:]*$`)

// compileURL also adds the first slash to a path that lacks it, and refuses a broken glob.
func compileURL(text string) (pattern, error) {
	if relativePath.MatchString(text) {
		text = "/" + text
	}
	p, err := compile(text)
	if path, _, _ := strings.Cut(text, "?"); err == nil && p.regex == nil && !doublestar.ValidatePattern(path) {
		return p, errors.New(`the pattern has an unmatched bracket or brace; close it, or put \ before it`)
	}
	return p, err
}

func (p pattern) matchesURL(address string) bool {
	page, err := url.Parse(address)
	if err != nil {
		return p.matches(address)
	}
	var origin, query, fragment string
	if strings.Contains(p.text, "://") {
		origin = page.Scheme + "://" + page.Host
	}
	if strings.Contains(p.text, "?") && page.RawQuery != "" {
		query = "?" + page.RawQuery
	}
	if fragment = page.EscapedFragment(); !strings.Contains(p.text, "?") {
		fragment, _, _ = strings.Cut(fragment, "?")
	}
	if fragment != "" {
		fragment = "#" + fragment
	}
	escaped := origin + "/" + strings.TrimPrefix(page.EscapedPath(), "/") + query + fragment
	readable, err := url.PathUnescape(escaped)
	return p.matches(escaped) || err == nil && p.matches(readable)
}

func (p pattern) matchesHeading(heading string) bool {
	return p.matches(strings.Join(strings.Fields(heading), " "))
}

func (p pattern) matches(text string) bool {
	if p.regex != nil {
		return p.regex.MatchString(text)
	}
	want, text := strings.ToLower(strings.TrimRight(p.text, "/")), strings.ToLower(strings.TrimRight(text, "/"))
	if want == "*" || want == text {
		return true
	}
	if parent, ok := strings.CutSuffix(want, "/*"); ok && strings.HasPrefix(text+"/", parent+"/") {
		return true
	}
	matched, _ := doublestar.Match(want, text) // a heading need not be a valid glob
	return matched
}
