package plan

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blockParser leaves out the parts of Markdown that hide text: indented code, link definitions
// and HTML other than comments. It leaves the text inside blocks alone.
var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewSetextHeadingParser(), 1),
	util.Prioritized(parser.NewThematicBreakParser(), 2),
	util.Prioritized(guarded{parser.NewListParser(), hasRoomToNest}, 3),
	util.Prioritized(parser.NewListItemParser(), 4),
	util.Prioritized(atAnyIndent{parser.NewATXHeadingParser()}, 5),
	util.Prioritized(atAnyIndent{parser.NewFencedCodeBlockParser()}, 6),
	util.Prioritized(guarded{parser.NewBlockquoteParser(), hasRoomToNest}, 7),
	util.Prioritized(guarded{parser.NewHTMLBlockParser(), opensComment}, 8),
	util.Prioritized(atAnyIndent{parser.NewParagraphParser()}, 9),
))

// inlineParser knows only emphasis and code spans, so that links and tags stay as typed.
var inlineParser = parser.NewParser(
	parser.WithBlockParsers(util.Prioritized(atAnyIndent{parser.NewParagraphParser()}, 1)),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1),
		util.Prioritized(literalParser{}, 2),
		util.Prioritized(parser.NewEmphasisParser(), 3),
	),
)

type atAnyIndent struct{ parser.BlockParser }

func (atAnyIndent) CanAcceptIndentedLine() bool { return true }

// guarded opens its block only where allowed.
type guarded struct {
	parser.BlockParser
	allowed func(parent ast.Node, line []byte) bool
}

func (g guarded) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !g.allowed(parent, line) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, context)
}

func opensComment(_ ast.Node, line []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--"))
}

// hasRoomToNest allows one level beyond the limit, which the reader of the tree then refuses.
func hasRoomToNest(parent ast.Node, _ []byte) bool { return nesting(parent) <= maxNesting }

func nesting(node ast.Node) (depth int) {
	for ; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindListItem || node.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	return depth
}

// literalParser keeps emphasis out of "quoted text", ${variables} and products such as 2*3*4.
type literalParser struct{}

var (
	literal    = regexp.MustCompile("^(?:\"[^\"`]*\"|\\$\\{[\\w. -]*\\})")
	starInWord = regexp.MustCompile(`^\*[\pL\pN]`)
)

func (literalParser) Trigger() []byte { return []byte(`"$*`) }

func (literalParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	length := len(literal.Find(line))
	if before := reader.PrecendingCharacter(); unicode.In(before, unicode.Letter, unicode.Digit) && starInWord.Match(line) {
		length = 1
	}
	if length == 0 {
		return nil
	}
	reader.Advance(length)
	return ast.NewTextSegment(segment.WithStop(segment.Start + length))
}

// plain takes emphasis and escapes out of one line of Markdown, and puts its code spans in quotes.
func plain(markdown string) string {
	if !strings.ContainsAny(markdown, "*_`\\") {
		return strings.TrimSpace(markdown)
	}
	source := []byte(markdown)
	var out, pending []byte // an escape may be split between two text nodes
	flush := func() { out, pending = append(out, util.UnescapePunctuations(pending)...), nil }
	_ = ast.Walk(inlineParser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		part, isText := node.(*ast.Text)
		switch {
		case !isText || !entering:
		case node.Parent().Kind() == ast.KindCodeSpan:
			flush()
			out = append(out, quote(string(part.Value(source)), out)...)
		default:
			pending = append(pending, part.Value(source)...)
		}
		return ast.WalkContinue, nil
	})
	flush()
	return strings.TrimSpace(string(out))
}

// quote puts code in quotes, unless it has them or the text before it has opened some.
func quote(code string, before []byte) string {
	inQuotes := bytes.Count(before, []byte(`"`))%2 == 1 && !bytes.HasSuffix(before, []byte(`" `))
	switch quotes := strings.Count(code, `"`); {
	case inQuotes, quotes == 2 && code[0] == '"' && code[len(code)-1] == '"':
		return code
	case quotes > 0:
		return "“" + code + "”"
	}
	return `"` + code + `"`
}
