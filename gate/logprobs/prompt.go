package logprobs

import (
	_ "embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/engine/engine/gate/internal/wire"
)

// letters label the options. "I" is left out, since it also opens a refusal.
var letters = strings.Split("ABCDEFGHJKLMNOPQRSTU", "")

var (
	// The state comes first, so that the host's prefix cache serves every further question.
	//go:embed prompt.md
	promptText     string
	promptTemplate = template.Must(template.New("prompt").Parse(promptText))

	// tagOpening finds text that a host could read as one of the model's control tokens, such as <|im_end|>.
	tagOpening = regexp.MustCompile(`<([|｜/\pL])`)
)

func labelsOf(q wire.Question) []string {
	if q.Options == nil {
		return []string{"yes", "no"}
	}
	return letters[:len(q.Options)]
}

// messages keeps the state, the question and each option to one line, so that none can pose as another.
func messages(state []byte, q wire.Question) []map[string]string {
	options := make([]wire.Option, len(q.Options))
	for i, option := range q.Options {
		options[i] = wire.Option{Key: letters[i], Label: oneLine(option.Label)}
	}
	var prompt strings.Builder
	if err := promptTemplate.Execute(&prompt, map[string]any{"State": string(state), "Question": oneLine(q.Instructions), "Options": options}); err != nil {
		panic(err) // only a mistake in the template can cause it
	}
	return []map[string]string{{"role": "user", "content": tagOpening.ReplaceAllString(strings.TrimSpace(prompt.String()), "< $1")}}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
