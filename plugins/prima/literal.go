package prima

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk/web"
)

// codeOtherControl ends an instruction: going on could only do something that it does not say.
const codeOtherControl = "not_carried_out"

// The forms of instruction that need no model when one control has exactly the name.
var literalForms = map[string]string{
	click:    `^(?:click|press|tap)(?: on)? (?P<name>.+?)\.?$`,
	typeText: `^(?:type|enter) ["“'](?P<text>.*)["”'] in(?:to)? (?P<name>.+?)\.?$`,
	choose:   `^(?:choose|select) ["“'](?P<text>.*)["”'] (?:in|from) (?P<name>.+?)\.?$`,
}

func parseLiteral(operation, instruction string) (name, text string, ok bool) {
	if literalForms[operation] == "" {
		return "", "", false
	}
	form := regexp.MustCompile(`(?is)` + literalForms[operation])
	groups := form.FindStringSubmatch(strings.TrimSpace(instruction))
	if groups == nil {
		return "", "", false
	}
	if i := form.SubexpIndex("text"); i >= 0 {
		text = groups[i]
	}
	return groups[form.SubexpIndex("name")], text, true
}

// followLiterally carries out an instruction that names one control exactly, and reports whether the instruction is done.
func (j *journey) followLiterally(ctx context.Context) (bool, error) {
	if j.inexact = ""; !j.instructed || j.madeItsOneMove() { // the caller may have resumed it with that move
		return j.instructed, nil
	}
	for operation := range literalForms {
		name, text, ok := parseLiteral(operation, j.goal())
		if !ok {
			continue
		}
		if !j.status.Direct {
			return false, nil
		}
		page, err := j.wholePage(ctx)
		if err != nil {
			return false, err
		}
		bare := regexp.MustCompile(`(?i)^(?:the )?["“']?(.+?)["”']?(?: (?:button|link|tab|field|box|checkbox|list))?$`).ReplaceAllString(name, "$1")
		for _, candidate := range []string{name, bare} {
			if control, ok := onlyNamed(page.Controls, candidate, operation); ok && page.Omitted == 0 {
				return true, j.carryOut(ctx, move{Operation: operation, Ref: control.Ref, Text: text, named: true, given: true})
			}
		}
		j.inexact = whyInexact(page.Controls, bare)
	}
	return false, nil
}

func whyInexact(controls []web.Control, name string) string {
	switch same := namesakes(controls, name); {
	case len(same) == 0:
		return fmt.Sprintf("No control is named %q. ", name)
	case len(same) > 1:
		return fmt.Sprintf("%d controls are named %q. ", len(same), name)
	case same[0].Is(web.StateDisabled):
		return fmt.Sprintf("The %s is disabled. ", same[0])
	}
	return ""
}

// madeItsOneMove reports whether the instruction asks for a single move, and one of that kind has been made. No second may follow.
func (j *journey) madeItsOneMove() bool {
	return j.instructed && slices.ContainsFunc(j.Made, func(operation string) bool {
		name, _, ok := parseLiteral(operation, j.goal())
		return ok && !regexp.MustCompile(`(?i)\b(and|then|twice|times|each|every)\b|[,;]`).MatchString(name)
	})
}

// namesakes are the controls with exactly this name. Case and punctuation at its end do not count.
func namesakes(controls []web.Control, name string) []web.Control {
	tidy := func(s string) string { return strings.TrimRight(strings.Join(strings.Fields(s), " "), " :*…") }
	return slices.DeleteFunc(slices.Clone(controls), func(c web.Control) bool { return !strings.EqualFold(tidy(c.Name), tidy(name)) })
}

// onlyNamed finds the one namesake that takes one of the operations.
func onlyNamed(controls []web.Control, name string, operations ...string) (web.Control, bool) {
	named := slices.DeleteFunc(namesakes(controls, name), func(c web.Control) bool { return !slices.ContainsFunc(operations, c.Can) })
	if len(named) != 1 {
		return web.Control{}, false
	}
	return named[0], true
}

// couldMean keeps "click Export" from being carried out on a control that has nothing to do with it.
func (j *journey) couldMean(control web.Control) bool {
	name, _, ok := parseLiteral(click, j.goal())
	if !ok {
		return true
	}
	own := strings.ToLower(control.Name + " " + control.Context)
	return slices.ContainsFunc(regexp.MustCompile(`[\pL\pN]+`).FindAllString(strings.ToLower(name), -1), func(word string) bool {
		return !slices.Contains([]string{"the", "a", "an", "in", "on", "of", "to", "for"}, word) && strings.Contains(own, word)
	})
}
