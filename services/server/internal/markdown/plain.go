package markdown

import (
	"bufio"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	renderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxMarkdownBytes is how much of a message is parsed, because crafted text makes the inline parsers quadratic.
const maxMarkdownBytes = 2048

// reader reads what clients render.
var reader = newReader(extension.NewTableParagraphTransformer())

// newReader returns a parser that finds tables so. It has no parsers for HTML, which clients show as text, and none
// for the definitions of links, which would swallow a line such as "[todo]: ship-it".
func newReader(tables parser.ParagraphTransformer) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(operatorParser{}, 400),
			util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(tables, 200),
		),
	)
}

var (
	// linkable matches the addresses that clients turn into links.
	linkable = regexp.MustCompile(`(?i)^(https?:|mailto:|/)`)
	// operator matches asterisks before a digit, and operand what may stand before them in a formula.
	operator = regexp.MustCompile(`^(\*\*?)\d`)
	operand  = regexp.MustCompile(`[a-zA-Z0-9)]`)
)

// operatorParser keeps the asterisks of "2**8 or 2**9", which as emphasis would vanish and leave other numbers.
type operatorParser struct{}

// Trigger implements parser.InlineParser.
func (operatorParser) Trigger() []byte { return []byte{'*'} }

// Parse implements parser.InlineParser.
func (operatorParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	match := operator.FindSubmatch(line)
	if match == nil || !operand.MatchString(string(block.PrecendingCharacter())) {
		return nil
	}
	block.Advance(len(match[1]))
	return ast.NewTextSegment(segment.WithStop(segment.Start + len(match[1])))
}

// PlainText returns the beginning of a message without its Markdown.
func PlainText(content string) string {
	source := []byte(strings.ToValidUTF8(content[:min(len(content), maxMarkdownBytes)], ""))
	var plain strings.Builder
	// The walker returns no error, so Walk has none to report.
	_ = ast.Walk(reader.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		// Nobody meant "handlers[0](event)" as a link.
		if link, isLink := node.(*ast.Link); isLink && !linkable.Match(link.Destination) {
			if entering {
				plain.WriteByte('[')
			} else {
				plain.WriteString("](" + string(link.Destination) + ")")
			}
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		if node.Type() == ast.TypeBlock {
			plain.WriteByte(' ')
		}
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			plain.Write(node.Lines().Value(source))
		case *ast.AutoLink:
			plain.Write(node.Label(source))
		case *ast.Text:
			plain.WriteString(literal(node, source))
			if node.SoftLineBreak() || node.HardLineBreak() {
				plain.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return plain.String()
}

// literal resolves the escapes and entities of a text, which goldmark does only on the way to HTML.
func literal(node *ast.Text, source []byte) string {
	if node.IsRaw() {
		return string(node.Value(source))
	}
	var escaped strings.Builder
	writer := bufio.NewWriterSize(&escaped, node.Segment.Len()+1)
	renderer.DefaultWriter.Write(writer, node.Value(source))
	_ = writer.Flush() // A strings.Builder never fails.
	return html.UnescapeString(escaped.String())
}
