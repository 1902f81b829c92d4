package extract

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// charsetWindow is the start of a page, in which it has to declare its charset.
const charsetWindow = 1024

// readHTML prints the text of a page in the charset that it declares, or else in UTF-8.
func readHTML(r io.Reader, w *writer) error {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(charsetWindow) // A short page is no fault, and a read error comes again.
	declared, name, _ := charset.DetermineEncoding(head, "")
	if name == withoutDecoder {
		return errUnknownEncoding
	}
	// The library returns this very value only as its guess for a page that declares nothing.
	if declared == charmap.Windows1252 || name == "utf-8" {
		declared = encoding.Nop
	}
	return readMarkup(decode(buffered, declared), w)
}

// readMarkup prints the text of a page that is in UTF-8. It builds no tree, so a page of any size needs little memory.
func readMarkup(r io.Reader, w *writer) error {
	tokens := html.NewTokenizer(r)
	p := page{w: w, equations: mathML{w: w}}
	for w.err == nil {
		kind := tokens.Next()
		token := tokens.Token()
		switch kind {
		case html.ErrorToken:
			if errors.Is(tokens.Err(), io.EOF) {
				return nil
			}
			return tokens.Err()
		case html.TextToken:
			if isShifted(token.Data) {
				return errUnknownEncoding
			}
			p.text(token.Data)
		case html.StartTagToken:
			if token.DataAtom == atom.Noscript {
				tokens.NextIsNotRawText()
			}
			p.tag(token, 1)
		case html.SelfClosingTagToken:
			// In XHTML, <script/> has no content and no end tag.
			tokens.NextIsNotRawText()
			p.tag(token, 0)
		case html.EndTagToken:
			p.tag(token, -1)
		}
	}
	return nil
}

// page counts the open elements that change how text is shown.
type page struct {
	w                    *writer
	hidden, preformatted int
	equations            mathML
	// grid belongs to the innermost open table, and outer to those around it.
	grid  grid
	outer []grid
}

// grid knows the cells of a table that reach down into later rows, which have no element in their place.
type grid struct {
	row int
	// tall has these cells by their first column.
	tall map[int]tallCell
}

type tallCell struct{ lastRow, columns int }

func (p *page) text(s string) {
	switch {
	case p.hidden > 0:
	case p.preformatted > 0:
		p.w.text(s)
	default:
		p.w.words(s)
	}
}

// tag handles a start tag (step 1), an end tag (-1), or a tag that is both (0).
func (p *page) tag(token html.Token, step int) {
	if step >= 0 {
		p.equations.start(token.Data)
	}
	if step <= 0 {
		p.equations.end(token.Data)
	}
	switch token.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Annotation, atom.AnnotationXml:
		p.hidden = max(p.hidden+step, 0)
	case atom.Pre, atom.Textarea:
		p.preformatted = max(p.preformatted+step, 0)
		p.w.line()
	case atom.Sup, atom.Sub:
		if step > 0 {
			p.w.shift(token.Data, token.Data)
		} else if step < 0 {
			p.w.leave(token.Data)
		}
	case atom.Table:
		if last := len(p.outer) - 1; step > 0 {
			p.grid, p.outer = grid{}, append(p.outer, p.grid)
			p.w.table()
		} else if step < 0 && last >= 0 {
			p.grid, p.outer = p.outer[last], p.outer[:last]
			p.w.endTable()
		}
	case atom.Thead, atom.Tbody, atom.Tfoot:
		p.grid = grid{}
	case atom.Tr:
		if step >= 0 {
			p.grid.row++
		}
		p.w.row()
	case atom.Td, atom.Th:
		if step >= 0 {
			p.cell(token)
		}
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend, atom.Li, atom.Main,
		atom.Nav, atom.Ol, atom.Option, atom.P, atom.Section, atom.Summary, atom.Title, atom.Ul:
		p.w.line()
	case atom.Button, atom.Img, atom.Input, atom.Label:
		p.w.space()
	}
}

// cell starts a cell in the next column that no cell from above covers.
func (p *page) cell(token html.Token) {
	for {
		above, ok := p.grid.tall[p.w.nextColumn]
		if !ok || above.lastRow < p.grid.row {
			break
		}
		p.w.skip(above.columns)
	}
	p.w.cell()
	p.w.span(spanOf(token, "colspan"))
	if rows := spanOf(token, "rowspan"); rows == 0 || rows > 1 {
		if p.grid.tall == nil {
			p.grid.tall = map[int]tallCell{}
		}
		// With 0, the cell reaches to the end of its group of rows.
		lastRow := p.grid.row + cmp.Or(rows, math.MaxInt32) - 1
		p.grid.tall[p.w.column] = tallCell{lastRow, p.w.nextColumn - p.w.column}
	}
}

// spanOf returns the number in an attribute of a cell, or else 1.
func spanOf(token html.Token, name string) int {
	for _, attribute := range token.Attr {
		if n, err := strconv.Atoi(strings.TrimSpace(attribute.Val)); attribute.Key == name && err == nil {
			return n
		}
	}
	return 1
}
