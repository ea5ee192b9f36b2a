package prima

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/web"
)

func isSecret(text string) bool { return strings.Contains(text, "{{secret:") }

// fillGivenValues puts the caller's values into the fields on screen, and reports whether it filled any.
func (p *pursuit) fillGivenValues(ctx context.Context) (filled bool, err error) {
	refs, err := p.placeValues(ctx)
	if err != nil {
		return false, err
	}
	url := p.page.URL
	for _, field := range slices.Clone(p.page.Controls) {
		name, ok := refs[field.Ref]
		if !ok {
			continue
		}
		// A list of suggestions, or another page, calls for a new decision before the next field.
		suggests := slices.ContainsFunc(p.page.Controls, func(c web.Control) bool { return c.Role == "option" })
		if _, listed := p.page.Control(field.Ref); suggests || !listed || p.page.URL != url {
			break
		}
		m := move{Operation: typeText, Ref: field.Ref, Text: p.Values[name], given: true}
		_, m.named = onlyNamed([]web.Control{field}, name, typeText, choose)
		if !field.Can(typeText) {
			m.Operation = choose
		}
		delete(p.Values, name)
		if err := p.carryOut(ctx, m); err != nil {
			return true, err
		}
		filled = true
	}
	return filled, nil
}

// placeValues gives the name of the value for each field that has one: by ref, by exact name, and else by one decision for all.
func (p *pursuit) placeValues(ctx context.Context) (map[string]string, error) {
	fields := slices.DeleteFunc(slices.Clone(p.page.Controls), func(c web.Control) bool { return !c.Can(typeText) && !c.Can(choose) })
	refs := map[string]string{}
	var open []string
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		if field, ok := p.page.Control(name); ok {
			refs[field.Ref] = name
		} else if field, ok := onlyNamed(fields, name, typeText, choose); ok {
			refs[field.Ref] = name
		} else {
			open = append(open, name)
		}
	}
	fields = slices.DeleteFunc(fields, func(c web.Control) bool { return refs[c.Ref] != "" || c.Can(typeText) && c.Value != "" })
	question := fmt.Sprint(open, len(fields) > 0)
	if len(open) == 0 || len(fields) == 0 {
		return refs, nil
	}
	for _, field := range fields {
		question += field.Name
	}
	if p.placed[question] {
		return refs, nil
	}
	p.placed[question] = true
	found, err := sdk.Call[map[string]string](ctx, "decision.place_values", map[string]any{"names": open, "fields": fields, "goal": p.goal()})
	for _, name := range open {
		// A wrong answer must not show a secret in an ordinary field.
		if field, ok := p.page.Control(found[name]); ok && refs[field.Ref] == "" && field.Is(web.StatePassword) == isSecret(p.Values[name]) {
			refs[field.Ref] = name
		}
	}
	return refs, err
}

// textFor settles what goes into a field. No model ever writes a password.
func (j *journey) textFor(ctx context.Context, field web.Control, m move) (string, error) {
	switch {
	case field.Is(web.StatePassword) && (!m.given || !isSecret(m.Text)):
		return "", j.handBack(ctx, "needs_password", Resumption{Values: map[string]string{field.Ref: "{{secret:NAME}}"}},
			"%s takes a password. Give it as a secret of engine.hcl, or have a person type it: go on with --headed, and again once they have.", field)
	case m.given:
		return m.Text, nil
	case m.Text != "" && !isSecret(m.Text):
		return m.Text, nil
	}
	values := maps.Clone(j.Values)
	maps.DeleteFunc(values, func(_, text string) bool { return isSecret(text) })
	text, err := sdk.Call[string](ctx, "prima.write_text", fieldToFill{
		situation: situation{Goal: j.goal(), Page: j.page, History: j.recentHistory()}, Field: field, Values: values,
	})
	if sdk.Code(err) == llm.CodeNoModel || err == nil && (text == "" || isSecret(text)) {
		return "", j.handBack(ctx, "needs_text", Resumption{Values: map[string]string{field.Ref: "TEXT"}}, "%s needs text.", field)
	}
	return text, err
}
