package playwright

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/plugins/sdk/qa"
)

// step is a move, with what its code needs to know of its test.
type step struct {
	qa.Move
	Expected string    // the outcome that it verifies
	Form     []qa.Move // how to sign in at the URL that it opens
}

// functions are the only ways by which a text gets into code, and each gives an expression.
func (e Export) functions() template.FuncMap {
	return template.FuncMap{"literal": literal, "text": e.expression(), "steps": stepsOf, "formSteps": formSteps, "onlyAbsence": qa.OnlyAbsence, "key": keyName}
}

// literal is a text as a JavaScript string.
func literal(text string) string {
	var code strings.Builder
	encoder := json.NewEncoder(&code)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string, into memory
	return strings.TrimSpace(code.String())
}

// expression gives a function that is like literal, but adds the values of references and secrets when the test runs.
func (e Export) expression() func(string) string {
	code := map[string]string{recording.Marker: "qa.marker", recording.Site: "qa.site"}
	for placeholder, variable := range e.Secrets {
		code[placeholder] = "qa.secret(" + literal(variable) + ")"
	}
	var patterns []string
	for _, reference := range slices.Sorted(maps.Keys(code)) {
		patterns = append(patterns, regexp.QuoteMeta(reference))
	}
	references := regexp.MustCompile(strings.Join(patterns, "|"))
	return func(text string) string {
		var parts []string
		found := references.FindAllString(text, -1)
		for i, plain := range references.Split(text, -1) {
			if plain != "" || text == "" {
				parts = append(parts, literal(plain))
			}
			if i < len(found) {
				parts = append(parts, code[found[i]])
			}
		}
		return strings.Join(parts, " + ")
	}
}

// stepsOf starts with the visit of the test's URL. Each recorded sign-in goes to the first visit of its URL that has none yet.
func stepsOf(test Test) []step {
	signIns := test.Recording.SignIns
	var steps []step
	for _, move := range slices.Concat([]qa.Move{{Do: qa.DoOpen, Text: test.URL, SignIn: true}}, test.Recording.Steps) {
		next := step{Move: move}
		if move.SignIn && len(signIns) > 0 && signIns[0].For == move.Text {
			next.Form, signIns = signIns[0].Steps, signIns[1:]
		}
		if move.Outcome > 0 {
			next.Expected = test.Expected[move.Outcome-1]
		}
		steps = append(steps, next)
	}
	return steps
}

func formSteps(moves []qa.Move) (steps []step) {
	for _, move := range moves {
		steps = append(steps, step{Move: move})
	}
	return steps
}

var keyNames = map[string]string{
	"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "esc": "Escape", "return": "Enter", "del": "Delete",
	"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	"arrowup": "ArrowUp", "arrowdown": "ArrowDown", "arrowleft": "ArrowLeft", "arrowright": "ArrowRight", "pageup": "PageUp", "pagedown": "PageDown",
}

// keyName spells a key as Playwright wants it. The engine takes any letter case.
func keyName(key string) string {
	parts := strings.Split(key, "+")
	for i, part := range parts {
		if name, ok := keyNames[strings.ToLower(part)]; ok {
			parts[i] = name
		} else if letters := []rune(strings.ToLower(part)); len(letters) > 1 {
			parts[i] = strings.ToUpper(string(letters[0])) + string(letters[1:])
		}
	}
	return strings.Join(parts, "+")
}
