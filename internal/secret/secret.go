// Package secret keeps secret values inside the engine. Everything else handles
// placeholders, which a Vault fills in on a secret's own origins and restores in
// whatever comes back.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
)

// Secret is one configured secret.
type Secret struct {
	Name string
	// Env names the variable that holds the value. It is read when Value is empty.
	Env   string
	Value string
	// Origins are the only places where the value is filled in.
	Origins []string
}

// Placeholder gives the text that stands for a secret.
func Placeholder(name string) string { return "{{secret:" + name + "}}" }

var placeholders = regexp.MustCompile(`\{\{secret:[^{}]+\}\}`)

// HasPlaceholder reports whether text refers to a secret.
func HasPlaceholder(text string) bool { return placeholders.MatchString(text) }

// ReplacePlaceholders replaces each placeholder in text by what replace gives for it.
func ReplacePlaceholders(text string, replace func(placeholder string) string) string {
	return placeholders.ReplaceAllStringFunc(text, replace)
}

// Fill replaces the placeholders in text, which is bound for the URL or origin
// target. It fails if a secret is unknown, unset or not meant for that origin.
func (v *Vault) Fill(text, target string) (string, error) {
	var failure error
	filled := ReplacePlaceholders(text, func(placeholder string) string {
		value, err := v.valueFor(placeholder, Origin(target))
		if failure == nil {
			failure = err
		}
		return value
	})
	if failure != nil {
		return "", failure
	}
	return filled, nil
}

func (v *Vault) valueFor(placeholder, origin string) (string, error) {
	s := v.contents().secrets[placeholder]
	switch {
	case s.Name == "":
		return "", action.Invalid("%s names no secret; declare it in a secret block of engine.hcl", placeholder)
	case s.Value == "":
		return "", action.Invalid("secret %q has no value; set the environment variable %s", s.Name, s.Env)
	case origin == "":
		return "", action.Fail("secret_origin", "secret %q is not filled in on a page without an http or https origin", s.Name)
	case !slices.ContainsFunc(s.Origins, func(own string) bool { return Origin(own) == origin }):
		return "", action.Fail("secret_origin", "secret %q is not for %s; if it should be, write in engine.hcl: secret %q { origins = [..., %q] }",
			s.Name, origin, s.Name, origin)
	}
	return s.Value, nil
}

// Origin gives the scheme, host and port of an http or https URL in canonical
// form, and "" for anything else.
func Origin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	defaultPort, ok := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	if !ok {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
