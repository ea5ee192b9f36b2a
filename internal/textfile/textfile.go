// Package textfile reads text that people typed, and collects what is wrong with it by line.
package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxSize is the most bytes that a file may hold.
	MaxSize = 1 << 20

	maxShown = 100
)

// Read returns a file's content, or enough of it for Decode to refuse it as too large.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Report collects the mistakes and warnings of one file. Line 0 stands for the whole file.
type Report struct {
	File               string
	mistakes, warnings []finding
}

type finding struct {
	line int
	text string
}

var lookalikes = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u200b", "", "\ufeff", "")

// Decode returns content as UTF-8 with plain spaces and line ends, or records why it cannot.
func (r *Report) Decode(content []byte) (text string, ok bool) {
	if len(content) > MaxSize {
		r.Fail(0, "the file is larger than %d MiB; split it into several files", MaxSize>>20)
		return "", false
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	text = lookalikes.Replace(string(decoded))
	for i, line := range strings.Split(text, "\n") {
		if err != nil || !utf8.ValidString(line) {
			r.Fail(i+1, "this is not UTF-8 text; save the file as UTF-8")
			return "", false
		}
		if at := strings.IndexFunc(line, func(c rune) bool { return c < ' ' && c != '\t' }); at >= 0 {
			r.Fail(i+1, "this line holds the control character %U; remove it, or save the file as plain UTF-8 text", line[at])
			return "", false
		}
	}
	return text, true
}

// Fail records a mistake.
func (r *Report) Fail(line int, format string, args ...any) {
	r.mistakes = append(r.mistakes, finding{line, fmt.Sprintf(format, args...)})
}

// Warn records something that was read, but perhaps not as its writer meant.
func (r *Report) Warn(line int, format string, args ...any) {
	r.warnings = append(r.warnings, finding{line, fmt.Sprintf(format, args...)})
}

// Warnings lists the warnings in file order, each as "file:line: text".
func (r *Report) Warnings() []string { return r.list(r.warnings) }

// Err holds the mistakes in file order, one on each line. It is nil if there are none.
func (r *Report) Err() error {
	if len(r.mistakes) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.list(r.mistakes), "\n"))
}

func (r *Report) list(findings []finding) (lines []string) {
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(a.line, b.line) })
	for _, f := range findings[:min(len(findings), maxShown)] {
		place := r.File
		if f.line > 0 {
			place = fmt.Sprintf("%s:%d", r.File, f.line)
		}
		lines = append(lines, place+": "+strings.TrimSpace(f.text))
	}
	if len(findings) > maxShown {
		lines = append(lines, fmt.Sprintf("%s: and %d more", r.File, len(findings)-maxShown))
	}
	return lines
}

// Variables finds ${marker}, and ${env.NAME} and ${secret.NAME} with their kind and name as groups.
var Variables = regexp.MustCompile(`\$\{\s*(?:(env|secret)\.([\w-]+)|marker)\s*\}`)

var anyVariable = regexp.MustCompile(`\$\{\s*[\w.-]+\s*\}`)

// WarnOfUnknownVariables records each line with a variable that has no value, such as Explorbot's ${config.NAME}.
func (r *Report) WarnOfUnknownVariables(text string) {
	for i, line := range strings.Split(text, "\n") {
		if strings.Contains(line, "${config.") {
			r.Warn(i+1, "${config.…} is not replaced; write the value itself, or ${env.NAME} for a secret")
		} else if unknown := anyVariable.FindString(Variables.ReplaceAllString(line, "")); unknown != "" {
			r.Warn(i+1, "%s is not replaced; the variables are ${marker}, ${env.NAME} and ${secret.NAME}", unknown)
		}
	}
}
