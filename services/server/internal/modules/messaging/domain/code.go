package domain

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blocks parses only the block structure of CommonMark, without raw HTML. The
// inline parsers are left out because crafted text makes them quadratic.
var blocks = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewSetextHeadingParser(), 100),
	util.Prioritized(parser.NewThematicBreakParser(), 200),
	util.Prioritized(shallow{parser.NewListParser()}, 300),
	util.Prioritized(parser.NewListItemParser(), 400),
	util.Prioritized(parser.NewCodeBlockParser(), 500),
	util.Prioritized(parser.NewATXHeadingParser(), 600),
	util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
	util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
	util.Prioritized(parser.NewParagraphParser(), 1000),
))

// maxNesting bounds the work per line. A list takes two levels, a quote one.
const maxNesting = 20

// shallow reads a marker that is nested deeper than maxNesting as text.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// Several blank lines mean the same as one, and the parser would keep a
	// record of each for every open list.
	blankLines = regexp.MustCompile(`\n[ \t]*\n(?:[ \t]*\n)+`)
)

// withoutCode returns the text of content that is outside code blocks and code spans.
func withoutCode(content string) string {
	if !strings.ContainsAny(content, "`~\t") && !strings.Contains(content, "    ") {
		return content
	}
	source := blankLines.ReplaceAll([]byte(lineEnds.Replace(content)), []byte("\n\n"))
	var prose strings.Builder
	// The walker returns no error, so Walk has none to report.
	_ = ast.Walk(blocks.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.IsRaw() {
			return ast.WalkSkipChildren, nil
		}
		if node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
			var lines [][]byte
			for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
				lines = append(lines, line.Value(source))
			}
			writeWithoutSpans(&prose, bytes.Join(lines, []byte{'\n'}))
			prose.WriteByte('\n')
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return prose.String()
}

// writeWithoutSpans puts a space in place of each code span of one block: a
// run of backticks, up to the next run of the same length.
func writeWithoutSpans(out *strings.Builder, block []byte) {
	runLength := func(at int) int { return len(block) - at - len(bytes.TrimLeft(block[at:], "`")) }
	startsByLength := map[int][]int{}
	for at := 0; at < len(block); at++ {
		if n := runLength(at); n > 0 {
			startsByLength[n] = append(startsByLength[n], at)
			at += n
		}
	}
	for at := 0; at < len(block); {
		n := runLength(at)
		switch {
		case block[at] == '\\' && at+1 < len(block) && util.IsPunct(block[at+1]):
			n = 2
		case n == 0:
			n = 1
		default:
			if next, _ := slices.BinarySearch(startsByLength[n], at+n); next < len(startsByLength[n]) {
				out.WriteByte(' ')
				at = startsByLength[n][next] + n
				continue
			}
		}
		out.Write(block[at : at+n])
		at += n
	}
}
