package markdown

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxParseCost bounds the marks of a text times its length, because crafted text makes the parsers quadratic.
const maxParseCost = 1 << 26

var converter = goldmark.New(
	goldmark.WithParser(newReader(tables{})),
	goldmark.WithParserOptions(
		parser.WithParagraphTransformers(util.Prioritized(definitions{}, 100)),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(mentionParser{}, 600),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		),
	),
	goldmark.WithRendererOptions(htmlrenderer.WithHardWraps(), renderer.WithNodeRenderers(
		util.Prioritized(nodeRenderer{}, 100),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
		util.Prioritized(extension.NewTableHTMLRenderer(
			extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500),
	)),
)

// WriteHTML appends a message as the browser client shows it, for a page that is read away from the server. HTML stays
// text, a picture becomes a link, and only web and mail addresses are links. The handles that it mentions are in lower
// case, and get the class "mention".
func WriteHTML(out *bytes.Buffer, content string, mentioned []string) {
	source := []byte(strings.ToValidUTF8(content, "\ufffd"))
	marks := 0
	for _, mark := range []byte("[*_~>`") {
		marks += bytes.Count(source, []byte{mark})
	}
	if marks*len(source) > maxParseCost {
		out.WriteString("<pre>" + html.EscapeString(string(source)) + "</pre>")
		return
	}
	context := parser.NewContext()
	context.Set(mentionedKey, mentioned)
	document := converter.Parser().Parse(text.NewReader(source), parser.WithContext(context))
	if !showsText(document) {
		// Such as "+" or "#", which would be an empty list or heading.
		out.WriteString("<p>" + html.EscapeString(string(source)) + "</p>")
		return
	}
	_ = converter.Renderer().Render(buffered{out}, source, document) // A bytes.Buffer never fails.
}

// buffered keeps goldmark from allocating a buffer of its own for each message.
type buffered struct{ *bytes.Buffer }

func (b buffered) Buffered() int { return b.Len() }
func (buffered) Flush() error    { return nil }

func showsText(node ast.Node) bool {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		_, fenced := child.(*ast.FencedCodeBlock)
		if fenced || child.Type() == ast.TypeInline || child.Kind() == ast.KindCodeBlock || showsText(child) {
			return true
		}
	}
	return false
}

var (
	mentionedKey = parser.NewContextKey()
	kindMention  = ast.NewNodeKind("Mention")
	handle       = regexp.MustCompile(`^@[A-Za-z0-9](?:[._-]*[A-Za-z0-9])*`)
)

// mention holds the text of a mention.
type mention struct{ ast.BaseInline }

func (*mention) Kind() ast.NodeKind              { return kindMention }
func (m *mention) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

type mentionParser struct{}

// Trigger implements parser.InlineParser.
func (mentionParser) Trigger() []byte { return []byte{'@'} }

// Parse implements parser.InlineParser.
func (mentionParser) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, segment := block.PeekLine()
	found := handle.Find(line)
	mentioned, _ := context.Get(mentionedKey).([]string)
	if found == nil || !slices.Contains(mentioned, strings.ToLower(string(found[1:]))) ||
		joinsBefore.MatchString(string(block.PrecendingCharacter())) {
		return nil
	}
	block.Advance(len(found))
	node := &mention{}
	node.AppendChild(node, ast.NewTextSegment(segment.WithStop(segment.Start+len(found))))
	return node
}

// tables finds tables, and joins the cells that a row has more than its header to its last. Markdown would drop them.
type tables struct{}

// Transform implements parser.ParagraphTransformer.
func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	source, parent, next := reader.Source(), paragraph.Parent(), paragraph.NextSibling()
	for _, line := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		if bytes.Count(line.Value(source), []byte{'|'}) > maxTableColumns+1 {
			return
		}
	}
	extension.NewTableParagraphTransformer().Transform(paragraph, reader, context)
	last := parent.LastChild()
	if next != nil {
		last = next.PreviousSibling()
	}
	if last == nil || last.Kind() != extast.KindTable {
		return
	}
	for row := last.FirstChild(); row != nil; row = row.NextSibling() {
		if lines := row.LastChild().Lines(); lines.Len() == 1 {
			cell := lines.At(0)
			rest, _, _ := bytes.Cut(source[cell.Stop:], []byte{'\n'})
			lines.Set(0, cell.WithStop(cell.Stop+len(bytes.TrimRight(rest, "| \t\r"))))
		}
	}
}

var definition = regexp.MustCompile(`(?i)^\s*(\[[^\]]+\]):\s*<?(?:https?:|mailto:)`)

// definitions takes a paragraph for the definitions of links only if all of them are used.
type definitions struct{}

// Transform implements parser.ParagraphTransformer.
func (definitions) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	for _, line := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		found := definition.FindSubmatch(line.Value(reader.Source()))
		if found == nil || bytes.Count(reader.Source(), found[1]) < 2 {
			return
		}
	}
	parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, context)
}
