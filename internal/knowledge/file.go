package knowledge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/textfile"
)

const (
	maxFrontMatterSize = 16 << 10
	maxWait            = 5 * time.Minute
)

var (
	opening = regexp.MustCompile(`\A\s*---+(?:ya?ml)?[ \t]*\n`)
	closing = regexp.MustCompile(`(?m)^[ \t]*(?:---+|\.\.\.)[ \t]*$`)
	// strayURL finds front matter that lacks its opening line or is not at the top.
	strayURL = regexp.MustCompile(`(?im)(?:\A|^---[ \t]*\n)\s*((?:url|path):)`)
	// unquoted finds the values that YAML would misread: * starts an alias there, # a comment and [ a list.
	unquoted = regexp.MustCompile(`(?im)^([ \t]*(?:url|path|title|h[123]|waitForElement)[ \t]*:)[ \t]*((?:[^\s"'|>#]|#\S).*?)(?:[ \t]+#[ \t].*)?[ \t]*$`)
	yamlLine = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
)

var settingNames = []string{
	"url", "path", "title", "h1", "h2", "h3", "wait", "waitForElement", "code", "statePush", "noExperienceReading", "noExperienceWriting",
}

// parse reads one file. The result is of use only if the report has no mistakes.
func parse(content []byte, report *textfile.Report) entry {
	e := entry{Note: Note{File: report.File}}
	text, ok := report.Decode(content)
	if !ok {
		return e
	}
	report.WarnOfUnknownVariables(text)
	lineAt := func(offset int) int { return 1 + strings.Count(text[:offset], "\n") }
	start := len(opening.FindString(text))
	if start == 0 {
		if stray := strayURL.FindStringSubmatchIndex(text); stray != nil {
			report.Fail(lineAt(stray[2]), `this setting is outside the front matter, so the note would apply to every page; put it between two "---" lines at the very top`)
		}
		e.Text = strings.TrimSpace(text)
		return e
	}
	switch end := closing.FindStringIndex(text[start:]); {
	case end == nil:
		report.Fail(lineAt(start)-1, `the front matter is not closed; end it with a line of "---"`)
	case end[0] > maxFrontMatterSize:
		report.Fail(lineAt(start)-1, "the front matter is larger than %d KiB; move its text below it", maxFrontMatterSize>>10)
	default:
		e.Text = strings.TrimSpace(text[start+end[1]:])
		// The blank lines keep YAML's line numbers those of the file.
		e.readFrontMatter(strings.Repeat("\n", lineAt(start)-1)+text[start:start+end[0]], lineAt(start), report)
	}
	return e
}

func (e *entry) readFrontMatter(text string, firstLine int, report *textfile.Report) {
	const remedy = `write each setting as "name: value", with quotes around a value that has special characters`
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(unquoted.ReplaceAllStringFunc(text, quoteValue)), &document); err != nil {
		line, cause := 0, err.Error()
		if found := yamlLine.FindStringSubmatch(cause); found != nil {
			line, _ = strconv.Atoi(found[1]) // 0 if YAML gives none
			cause = found[2]
		}
		report.Fail(max(line, firstLine), "the front matter is not valid YAML (%s); %s", cause, remedy)
		return
	}
	if len(document.Content) == 0 {
		return
	}
	settings := document.Content[0]
	if settings.Kind != yaml.MappingNode {
		report.Fail(settings.Line, "the front matter holds no settings; %s", remedy)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(settings.Content, 2) {
		key, name := pair[0], strings.ToLower(pair[0].Value)
		if seen[name] {
			report.Fail(key.Line, "%q is set twice; keep one, or give url a list", key.Value)
		}
		seen[name] = true
		e.set(key, pair[1], report)
	}
}

func quoteValue(line string) string {
	found := unquoted.FindStringSubmatch(line)
	key, value := found[1], found[2]
	if name := strings.ToLower(key); value[0] == '[' && (strings.Contains(name, "url") || strings.Contains(name, "path")) {
		return line // a list of patterns
	}
	return key + " '" + strings.ReplaceAll(value, "'", "''") + "'"
}

func (e *entry) set(key, value *yaml.Node, report *textfile.Report) {
	text := func(node *yaml.Node) (string, bool) {
		written := strings.TrimSpace(node.Value)
		if node.Kind != yaml.ScalarNode || written == "" {
			report.Fail(key.Line, "%q needs one value; write it after the colon, or remove the setting", key.Value)
			return "", false
		}
		return written, true
	}
	addPattern := func(to *[]pattern, node *yaml.Node, compile func(string) (pattern, error)) {
		if written, ok := text(node); ok {
			p, err := compile(written)
			if err != nil {
				report.Fail(node.Line, "%v", err)
			}
			*to = append(*to, p)
		}
	}
	switch strings.ToLower(key.Value) {
	case "url", "path":
		values := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode && len(value.Content) > 0 {
			values = value.Content
		}
		for _, node := range values {
			addPattern(&e.urls, node, compileURL)
		}
	case "h1":
		addPattern(&e.mainHeading, value, compile)
	case "h2", "h3":
		addPattern(&e.subheadings, value, compile)
	case "waitforelement":
		e.WaitFor, _ = text(value)
	case "wait":
		var ok bool
		if e.Wait, ok = parseWait(value.Value); !ok {
			report.Fail(key.Line, `wait must be from 0 to %.0f seconds; write it as in "wait: 2" or "wait: 500ms"`, maxWait.Seconds())
		}
	case "code":
		report.Warn(key.Line, "code holds JavaScript, which is not run; say what to do in the note's text, or use a setup flow")
	case "statepush":
		report.Warn(key.Line, "statePush is not applied, and the page is opened as usual; remove the setting")
	case "title", "noexperiencereading", "noexperiencewriting": // a label, and switches for files that are not kept
	default:
		report.Warn(key.Line, "%q is not a setting and is ignored. %s", key.Value, dsl.Suggest(key.Value, slices.Values(settingNames)))
	}
}

// parseWait reads seconds, or a duration with its unit.
func parseWait(written string) (wait time.Duration, ok bool) {
	wait, err := time.ParseDuration(written)
	if err != nil {
		wait, err = time.ParseDuration(written + "s")
	}
	return wait, err == nil && wait >= 0 && wait <= maxWait
}
