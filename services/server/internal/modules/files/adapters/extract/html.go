package extract

import (
	"bufio"
	"errors"
	"io"
	"strconv"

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
	// The library returns this very value only as its guess for a page that declares nothing.
	if declared == charmap.Windows1252 || name == "utf-8" {
		declared = encoding.Nop
	}
	return readMarkup(decode(buffered, declared), w)
}

// readMarkup prints the text of a page that is in UTF-8. It builds no tree, so a page of any size needs little memory.
func readMarkup(r io.Reader, w *writer) error {
	tokens := html.NewTokenizer(r)
	p := page{w: w}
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
}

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
	switch token.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		p.hidden = max(p.hidden+step, 0)
	case atom.Pre, atom.Textarea:
		p.preformatted = max(p.preformatted+step, 0)
		p.w.line()
	case atom.Table, atom.Tr:
		p.w.row()
	case atom.Td, atom.Th:
		if step >= 0 {
			p.w.cell()
		}
		for _, attribute := range token.Attr {
			if attribute.Key == "colspan" {
				columns, _ := strconv.Atoi(attribute.Val)
				p.w.span(columns)
			}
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
