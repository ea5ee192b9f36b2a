package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/engine/engine/internal/textfile"
)

type kind int

const (
	prose kind = iota
	heading
	item
	code
	suiteMarker
	testMarker
)

// block is a line of the plan, or a whole code fence.
type block struct {
	kind    kind
	line    int
	text    string // Markdown, without the bullet or the heading's marks
	level   int    // of a heading
	depth   int    // how many list items it is in, itself included; 0 if it is not indented
	wrapped bool   // it follows another line of its paragraph
	dashed  bool   // a heading underlined with dashes, which may have been meant as a rule
	label   label
}

var (
	frontMatter  = regexp.MustCompile(`\A---\n((?:[\w-]+:.*\n(?:[ \t].*\n)*)+)---\n`)
	typedBullet  = regexp.MustCompile(`^(?:[-*+]\s+|[•◦▪‣●]\s*|\d{1,3}[.)]\s+|(?i:step) \d+[:.]\s*|(?:[-–]|\d{1,3}[.)])(\p{Lu})|[–—] (\p{Lu}))`)
	typedHeading = regexp.MustCompile(`^(?:##+\pL|#\p{Lu})`)
	taskBox      = regexp.MustCompile(`^\[[ xX]?\](?:\s+|$)`)
	marker       = regexp.MustCompile(`(?i)^\s*(suite|test)[ \t]*(?:\n|$|\w+:)`)
	fence        = regexp.MustCompile("^[ \t>]*(?:```+|~~~+)[ \t]*(\\w*)")
)

// flattener turns Markdown's tree into blocks in file order.
type flattener struct {
	report *textfile.Report
	source []byte
	lines  []string
	starts []int // the offset of each line
	blocks []block
	broken bool // part of the file is unread, so further messages would mislead
}

func readBlocks(content string, report *textfile.Report) (blocks []block, ok bool) {
	content = frontMatter.ReplaceAllString(content, "\n$1\n") + "\n"
	f := flattener{report: report, source: []byte(content), lines: strings.Split(content, "\n")}
	offset := 0
	if len(f.lines) > maxLines+2 { // the two empty ones after the last line end
		report.Fail(0, "the file has more than %d lines; split it into several files", maxLines)
		return nil, false
	}
	for i, line := range f.lines {
		if len(line) > maxTextSize {
			report.Fail(i+1, "the line is longer than %d bytes; shorten it", maxTextSize)
			return nil, false
		}
		f.starts, offset = append(f.starts, offset), offset+len(line)+1
	}
	f.addChildren(blockParser.Parse(text.NewReader(f.source)), 0)
	return f.blocks, !f.broken
}

func (f *flattener) lineAt(offset int) int {
	line, _ := slices.BinarySearch(f.starts, offset+1)
	return line
}

func (f *flattener) addChildren(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil && !f.broken; node = node.NextSibling() {
		if nesting(node) > maxNesting {
			f.report.Fail(f.lineAt(node.Pos()), "lists and quotes are nested more than %d deep; flatten them", maxNesting)
			f.broken = true
			return
		}
		switch node := node.(type) {
		case *ast.ListItem:
			f.addChildren(node, depth+1)
		case *ast.List, *ast.Blockquote:
			f.addChildren(node, depth)
		case *ast.FencedCodeBlock:
			f.addCode(node, depth)
		case *ast.HTMLBlock:
			lines := node.Lines()
			if node.HasClosure() {
				lines.Append(node.ClosureLine)
			}
			f.addComment(f.lineAt(lines.At(0).Start), string(lines.Value(f.source)))
		default:
			f.addLines(node, depth)
		}
	}
}

// addLines adds a paragraph or a heading.
func (f *flattener) addLines(node ast.Node, depth int) {
	lines := node.Lines()
	for i := range lines.Len() {
		segment := lines.At(i)
		b := block{line: f.lineAt(segment.Start), text: string(segment.Value(f.source)), depth: depth, wrapped: i > 0}
		typed := f.lines[b.line-1]
		title, isHeading := node.(*ast.Heading)
		switch {
		case i == 0 && node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil:
			b.kind = item
		case isHeading && i == lines.Len()-1:
			b.kind, b.level, b.depth, b.wrapped = heading, title.Level, 0, false
			b.dashed = title.Level == 2 && !strings.HasPrefix(strings.TrimLeft(typed, " \t>"), "#")
		case !strings.HasPrefix(typed, " ") && !strings.HasPrefix(typed, "\t"):
			b.depth = 0
		case b.wrapped && startsLower(b.text):
			b.depth = max(depth, 1) // under a bullet that Markdown does not know
		}
		f.add(b)
	}
}

// add also takes as items and headings the lines that look like them to people but not to Markdown.
func (f *flattener) add(b block) {
	b.text = strings.TrimSpace(b.text)
	if start := strings.LastIndex(b.text, "<!--"); start > 0 && b.text[start-1] == ' ' && strings.HasSuffix(b.text, "-->") {
		b.text = b.text[:start]
	}
	switch {
	case b.kind != prose:
	case typedBullet.MatchString(b.text):
		b.kind, b.depth, b.wrapped, b.text = item, b.depth+1, false, typedBullet.ReplaceAllString(b.text, "$1$2")
	case b.depth == 0 && typedHeading.MatchString(b.text):
		title := strings.TrimLeft(b.text, "#")
		b.kind, b.level, b.wrapped, b.text = heading, min(len(b.text)-len(title), 6), false, title
	case strings.HasPrefix(b.text, "<!--"):
		f.addComment(b.line, b.text) // indented too far for Markdown
		return
	}
	if b.kind == item {
		b.text = taskBox.ReplaceAllString(b.text, "")
	}
	if b.text = strings.TrimSpace(b.text); b.text != "" {
		b.label = labelOf(b)
		f.blocks = append(f.blocks, b)
	}
}

func (f *flattener) addCode(node *ast.FencedCodeBlock, depth int) {
	line, lines := f.lineAt(node.Pos()), node.Lines()
	content := strings.TrimRight(string(lines.Value(f.source)), "\n")
	closed := fence.MatchString(f.lines[min(line+lines.Len(), len(f.lines)-1)])
	hides := holdsSections(content)
	closedByAnother := hides && slices.ContainsFunc(strings.Split(content, "\n"), fence.MatchString)
	if !closed || closedByAnother {
		f.report.Fail(line, "the code fence is not closed, so it swallows what follows; end it with a line of ```")
		return
	}
	if hides {
		f.report.Warn(line, "the code fence holds Steps or Expected, which are not run; remove the fence if they should be")
	}
	f.blocks = append(f.blocks, block{kind: code, line: line, text: content, depth: depth})
}

// addComment adds a marker and the settings in it. Other comments are for people.
func (f *flattener) addComment(line int, comment string) {
	inside, after, closed := strings.Cut(strings.TrimPrefix(strings.TrimSpace(comment), "<!--"), "-->")
	name := marker.FindStringSubmatchIndex(inside)
	hides := holdsSections(inside)
	switch {
	case !closed || strings.Contains(inside, "<!--") || name != nil && hides:
		f.report.Fail(line, `the comment is not closed, so it swallows what follows; end it with "-->"`)
		return
	case hides:
		f.report.Warn(line, "the comment holds Steps or Expected, which are not run; remove the comment marks if they should be")
	case name != nil:
		b := block{kind: testMarker, line: line, text: inside[name[3]:]}
		if strings.EqualFold(inside[name[2]:name[3]], "suite") {
			b.kind = suiteMarker
		}
		f.blocks = append(f.blocks, b)
	}
	rest := block{line: line + strings.Count(inside, "\n"), text: strings.TrimSpace(after)}
	if title := strings.TrimLeft(rest.text, "#"); title != rest.text {
		rest.kind, rest.level, rest.text = heading, min(len(rest.text)-len(title), 6), title
	}
	f.add(rest)
}

func holdsSections(hidden string) bool {
	return slices.ContainsFunc(strings.Split(hidden, "\n"), func(line string) bool {
		found := parseLabel(line)
		return found.isList() && found.value == "" && !startsLower(line)
	})
}
