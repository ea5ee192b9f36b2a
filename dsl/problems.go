package dsl

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Problem is one mistake in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // from 1; 0 if it concerns the whole file
	Column  int    `json:"column"`
	Summary string `json:"summary"` // the same for every problem of its kind
	Detail  string `json:"detail"`  // what is wrong and what to do
	Source  string `json:"source"`  // the line, or the part of a long one around the mistake

	underline string
}

// Problems is every mistake found, in file order. As an error it prints them with their source.
type Problems []Problem

const maxProblemsShown = 100

func (p Problems) Error() string { return p.Describe("problem") }

// Describe prints each with its source, and counts them by a noun such as "warning".
func (p Problems) Describe(noun string) string {
	var out strings.Builder
	for _, problem := range p[:min(len(p), maxProblemsShown)] {
		if problem.Line == 0 {
			fmt.Fprintf(&out, "%s: %s\n", problem.File, problem.Summary)
		} else {
			fmt.Fprintf(&out, "%s:%d:%d: %s\n%5d | %s\n      | %s\n", problem.File, problem.Line, problem.Column,
				problem.Summary, problem.Line, problem.Source, problem.underline)
		}
		fmt.Fprintf(&out, "  %s\n\n", problem.Detail)
	}
	switch {
	case len(p) == 1:
		out.WriteString("1 " + noun)
	case len(p) > maxProblemsShown:
		fmt.Fprintf(&out, "%d %ss; the first %d are shown", len(p), noun, maxProblemsShown)
	default:
		fmt.Fprintf(&out, "%d %ss", len(p), noun)
	}
	return out.String()
}

// reporter collects diagnostics, and the texts that they point into.
type reporter struct {
	diags hcl.Diagnostics
	texts map[string][]byte
	// constants are the variables that settings may name.
	constants map[string]cty.Value
}

func newReporter() *reporter { return &reporter{texts: map[string][]byte{}} }

// report records a problem. The summary names its kind and holds no user's words.
func (r *reporter) report(at hcl.Range, summary, format string, args ...any) {
	r.diags = append(r.diags, &hcl.Diagnostic{
		Severity: hcl.DiagError, Summary: summary, Detail: strings.TrimSpace(fmt.Sprintf(format, args...)), Subject: &at,
	})
}

// add records HCL's own diagnostics and reports whether there were none.
func (r *reporter) add(diags hcl.Diagnostics) bool {
	r.diags = append(r.diags, diags...)
	return len(diags) == 0
}

func (r *reporter) problems() Problems {
	var problems Problems
	for _, diag := range r.diags {
		problem := Problem{Summary: diag.Summary, Detail: diag.Detail}
		if at := diag.Subject; at != nil {
			problem.File, problem.Line, problem.Column = at.Filename, at.Start.Line, at.Start.Column
			problem.Source, problem.underline = excerpt(r.texts[at.Filename], *at)
		}
		problems = append(problems, problem)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return slices.Compact(problems)
}

// lineAround splits the line that holds an offset at that offset, keeping at most reach bytes on each side.
func lineAround(text []byte, offset, reach int) (before, after []byte) {
	offset = min(offset, len(text))
	before = text[max(0, offset-reach):offset]
	after, _, _ = bytes.Cut(text[offset:min(len(text), offset+reach)], []byte("\n"))
	return before[bytes.LastIndexByte(before, '\n')+1:], after
}

func excerpt(text []byte, at hcl.Range) (source, underline string) {
	printable := func(part []byte) []rune {
		return []rune(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, string(part)))
	}
	before, after := lineAround(text, at.Start.Byte, 120)
	marked := printable(after[:max(0, min(len(after), at.End.Byte-at.Start.Byte))])
	lead := printable(before)
	return string(lead) + string(printable(after)), strings.Repeat(" ", len(lead)) + strings.Repeat("^", max(1, len(marked)))
}

// Suggest returns a sentence that helps with an unknown name: the closest known
// name, or else all of them if they are few. It may be empty.
func Suggest(name string, known iter.Seq[string]) string {
	const mostListed = 12
	reach := min(3, 1+len(name)/4)
	var listed []string
	closest, least := "", reach+1
	for candidate := range known {
		if len(listed) <= mostListed {
			listed = append(listed, candidate)
		}
		distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
		if distance < least || distance == least && candidate < closest {
			closest, least = candidate, distance
		}
	}
	switch {
	case closest != "":
		return fmt.Sprintf("Did you mean %q?", closest)
	case len(listed) == 0 || len(listed) > mostListed:
		return ""
	}
	slices.Sort(listed)
	return "Use one of: " + strings.Join(listed, ", ") + "."
}

// Place writes a position as file:line.
func Place(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }
