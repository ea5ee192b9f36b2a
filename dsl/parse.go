package dsl

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is the content of one .hcl file, as it was saved.
type File struct {
	Name    string // as shown in problems
	Content []byte
	Origin  Origin
	Plugin  string // the one that ships it, with the origin FromPlugin
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse returns the file's body and whether it is whole. After a syntax error
// the body holds only the blocks before it: the parser guesses at the rest.
func (r *reporter) parse(file File) (body *hclsyntax.Body, whole bool) {
	whence := hcl.Range{Filename: file.Name}
	if len(file.Content) > MaxFileSize {
		r.report(whence, "File too large", "A file may hold at most %d MiB. Split it into several files.", MaxFileSize>>20)
		return &hclsyntax.Body{}, false
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Content)
	if err != nil {
		r.report(whence, "Invalid character encoding", "Save the file as UTF-8: %v.", err)
		return &hclsyntax.Body{}, false
	}
	// The final newline lets a heredoc end the file.
	text = append([]byte(lineEnds.Replace(string(text))), '\n')
	r.texts[file.Name] = text
	if !r.withinLimits(file.Name, text) {
		return &hclsyntax.Body{}, false
	}

	parsed, diags := hclsyntax.ParseConfig(text, file.Name, hcl.InitialPos)
	body = parsed.Body.(*hclsyntax.Body)
	if !diags.HasErrors() {
		return body, true
	}
	firstError := r.reportSyntax(text, diags)
	sound := &hclsyntax.Body{}
	for _, block := range body.Blocks {
		if block.Range().End.Byte < firstError {
			sound.Blocks = append(sound.Blocks, block)
		}
	}
	return sound, false
}

// slips are typing mistakes for which HCL's own message does not name the cause.
var slips = []struct {
	pattern         *regexp.Regexp
	summary, detail string
}{
	{regexp.MustCompile(`[=<>]\s*[\d.]+\s*%\s*($|[#})&|]|//)`), "Percent sign in a number", "Write a probability as a fraction: 0.7 for 70%."},
	{regexp.MustCompile(`[=<>]\s*\d+,\d+\s*($|[#}&|]|//)`), "Decimal comma", "Write numbers with a decimal point: 0.7, not 0,7."},
	{regexp.MustCompile(`[=<>]\s*\.\d`), "Number without a leading zero", "Start the number with a digit: 0.7, not .7."},
	{regexp.MustCompile(`=\s*\d+(ms|s|m|h)\b`), "Duration without quotes", `Write a duration as a string, such as "15s".`},
	{regexp.MustCompile(`^([^"]*"[^"]*")*[^"]*([“”„‘’«»]|"[^"]*[“”][^"]*$)`), "Curly quotes", `Strings need straight double quotes ("). A word processor may have replaced them.`},
	{regexp.MustCompile(`^([^"]*"[^"]*")*[^"]*[\x{a0}\x{2007}\x{202f}\x{200b}\x{3000}\x{feff}]`), "Invisible character", "This line has a non-breaking or zero-width space, often left by pasting. Retype it with ordinary spaces."},
	{regexp.MustCompile(`^\s*(&&|\|\|)`), "Line starts with an operator", "Put an expression that spans lines in parentheses."},
	{regexp.MustCompile("\x00"), "Invalid character encoding", "The file holds zero bytes, as UTF-16 does. Save it as UTF-8."},
}

// reportSyntax reports the first syntax error and each later one that is a
// known slip; the others are usually echoes. It returns the first one's offset.
func (r *reporter) reportSyntax(text []byte, diags hcl.Diagnostics) int {
	first := diags[0]
	for _, diag := range diags {
		if diag.Subject.Start.Byte < first.Subject.Start.Byte {
			first = diag
		}
	}
	reported := map[int]bool{}
	for _, diag := range append(hcl.Diagnostics{first}, diags[:min(len(diags), maxProblemsShown)]...) {
		line := diag.Subject.Start.Line
		if reported[line] {
			continue
		}
		reported[line] = true
		before, after := lineAround(text, diag.Subject.Start.Byte, 1000)
		if !r.reportSlip(*diag.Subject, string(before)+string(after)) && diag == first {
			r.diags = append(r.diags, diag)
		}
	}
	return first.Subject.Start.Byte
}

func (r *reporter) reportSlip(at hcl.Range, line string) bool {
	for _, slip := range slips {
		if slip.pattern.MatchString(line) {
			r.report(at, slip.summary, "%s", slip.detail)
			return true
		}
	}
	return false
}
