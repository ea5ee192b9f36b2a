package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Vault holds the secrets of a project. It is safe for concurrent use, and a nil
// Vault holds none.
type Vault struct{ current atomic.Pointer[contents] }

// contents never change once a Vault holds them.
type contents struct {
	masks   map[string]string // each form's placeholder
	secrets map[string]Secret // by placeholder
	forms   []string          // longest first
	masker  *strings.Replacer
}

// NewVault reads the secrets' variables. An unset one is an error only when its
// secret is filled in.
func NewVault(secrets []Secret) *Vault {
	secrets = slices.Clone(secrets)
	for i, s := range secrets {
		secrets[i].Value = cmp.Or(s.Value, os.Getenv(s.Env))
	}
	v := &Vault{}
	v.Replace(secrets)
	return v
}

func (v *Vault) contents() *contents {
	if v == nil || v.current.Load() == nil {
		return &contents{}
	}
	return v.current.Load()
}

// Replace sets the secrets that can be filled in, with the values given. Earlier
// values stay masked, since a page may still show them.
func (v *Vault) Replace(secrets []Secret) {
	masks := map[string]string{}
	maps.Copy(masks, v.contents().masks)
	c := &contents{masks: masks, secrets: map[string]Secret{}}
	for _, s := range secrets {
		placeholder := Placeholder(s.Name)
		c.secrets[placeholder] = s
		if s.Value == "" {
			continue
		}
		for _, form := range formsOf(s.Value) {
			masks[form] = placeholder
		}
		masks[placeholder] = placeholder // so that masking twice changes nothing
	}
	delete(masks, "")
	c.forms = slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, form := range c.forms {
		pairs = append(pairs, form, masks[form])
	}
	c.masker = strings.NewReplacer(pairs...)
	v.current.Store(c)
}

// Longest gives the length in bytes of the longest text that Mask replaces, and
// 0 if there is nothing to mask.
func (v *Vault) Longest() int {
	if forms := v.contents().forms; len(forms) > 0 {
		return len(forms[0])
	}
	return 0
}

// Mask replaces each secret in text, plain or encoded, by its placeholder.
func (v *Vault) Mask(text string) string {
	if v.Longest() == 0 {
		return text
	}
	return v.contents().masker.Replace(text)
}

// Clip masks text and shortens it to about limit characters, never cutting
// through a secret. The text may have been cut before, at no less than
// limit+Longest() characters.
func (v *Vault) Clip(text string, limit int) string {
	if len(text) <= limit {
		return v.Mask(text)
	}
	cut := 0
	for n := 0; n < limit && cut < len(text); n++ {
		_, size := utf8.DecodeRuneInString(text[cut:])
		cut += size
	}
	if cut == len(text) {
		return v.Mask(text)
	}
	end := cut
	for _, form := range v.contents().forms {
		from := max(0, cut-len(form)+1)
		if i := strings.Index(text[from:min(len(text), cut+len(form)-1)], form); i >= 0 {
			end = max(end, from+i+len(form))
		}
	}
	if end == len(text) {
		return v.Mask(text)
	}
	return v.Mask(text[:end]) + "…"
}

// shortestDerived keeps the case-folded and base64 forms of a very short secret
// from matching ordinary text.
const shortestDerived = 6

// formsOf lists the ways in which pages, URLs and logs commonly spell a value.
func formsOf(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always marshals
	quoted := strconv.Quote(value)
	query := url.QueryEscape(value)
	component := strings.ReplaceAll(query, "+", "%20")
	forms := []string{
		value, strings.Join(strings.Fields(value), " "),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1], html.EscapeString(value),
		asLatin1(value), // a header, as many servers read it
		query, component, url.PathEscape(value),
		strings.NewReplacer("%2A", "*", "~", "%7E").Replace(query), // a submitted form
		percentEncode(value, "!'()*-._~"),                          // encodeURIComponent
		percentEncode(value, "!#$&'()*+,-./:;=?@_~"),               // encodeURI
		percentEncode(value, "!#$%&()*+,-./:;=?@[\\]^_`{|}~"),      // a query in the address bar
	}
	derived := []string{
		strings.ToUpper(value), strings.ToLower(value),
		hex.EncodeToString([]byte(value)), strings.ToUpper(hex.EncodeToString([]byte(value))),
		base64.StdEncoding.EncodeToString([]byte(value)), base64.URLEncoding.EncodeToString([]byte(value)),
	}
	// Inside longer base64, as in a basic-auth header, a value has one of three
	// alignments. Keep the characters that depend on the value alone.
	for shift := range 3 {
		shifted := append(make([]byte, shift), value...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			inner := encoding.EncodeToString(shifted)[(shift*8+5)/6 : len(shifted)*8/6]
			derived = append(derived, inner, url.QueryEscape(inner))
		}
	}
	forms = append(forms, beginningsOf(value)...)
	return append(forms, slices.DeleteFunc(derived, func(form string) bool { return len(form) < shortestDerived })...)
}

func asLatin1(value string) string {
	misread, _ := charmap.ISO8859_1.NewDecoder().String(value) // it has every byte
	return misread
}

// beginningsOf lists what a page shows of a value that it cuts short. It leaves out what
// ordinary text may have too: a short beginning, a plain word, and the start of a URL.
func beginningsOf(value string) (beginnings []string) {
	const shortest, alwaysTelling, longest = 8, 12, 256
	if strings.Contains(value, "://") {
		return nil
	}
	for end := range value[:min(len(value), longest)] {
		part := strings.TrimSpace(value[:end])
		if len(part) >= max(shortest, min(len(value)/2, alwaysTelling)) && strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) }) {
			beginnings = append(beginnings, part, strings.ToUpper(part), strings.ToLower(part))
		}
	}
	return beginnings
}

// percentEncode escapes every byte but ASCII letters, digits and those in keep.
func percentEncode(value, keep string) string {
	var out strings.Builder
	for _, b := range []byte(value) {
		if 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || strings.IndexByte(keep, b) >= 0 {
			out.WriteByte(b)
		} else {
			out.WriteString("%" + strings.ToUpper(hex.EncodeToString([]byte{b})))
		}
	}
	return out.String()
}
