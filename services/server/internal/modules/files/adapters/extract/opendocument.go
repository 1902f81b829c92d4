package extract

import (
	"encoding/xml"
	"slices"
	"strings"
)

// maxSpaces bounds a run of spaces, whose length the file gives as a number.
const maxSpaces = 100

// readOpenDocument prints a text, a spreadsheet or a presentation.
func readOpenDocument(a *archive, w *writer) error {
	if err := refuseEncrypted(a, w); err != nil {
		return err
	}
	d := openDocument{document: w, w: w, positions: map[string]string{}}
	if a.has("styles.xml") {
		if err := a.walk("styles.xml", w, func(_ *xml.Decoder, token xml.Token) error {
			element, _ := token.(xml.StartElement)
			d.noteStyle(element)
			return nil
		}); err != nil {
			return err
		}
	}
	if err := a.walk("content.xml", w, d.visit); err != nil {
		return err
	}
	// The styles of the other kinds hold only placeholders, such as "Page 1".
	if d.kind != "text" || !a.has("styles.xml") {
		return nil
	}
	w.section("Headers and footers")
	return a.walk("styles.xml", w, d.visit)
}

func refuseEncrypted(a *archive, w *writer) error {
	const manifest = "META-INF/manifest.xml"
	if !a.has(manifest) {
		return nil
	}
	return a.walk(manifest, w, func(_ *xml.Decoder, token xml.Token) error {
		if element, _ := token.(xml.StartElement); element.Name.Local == "encryption-data" {
			return errEncrypted
		}
		return nil
	})
}

// openDocument is the state of readOpenDocument. A row or a cell may stand for many equal ones, so a row is
// gathered before it is printed.
type openDocument struct {
	document *writer
	// w is document, or inside a cell the writer into cellText.
	w *writer
	// kind is the name of the element in the body: text, spreadsheet or presentation.
	kind   string
	inBody bool
	slides int
	// positions says, by the name of a style, how far it raises text. style is the one that is being read.
	positions map[string]string
	style     string
	// These count the open elements. A table inside a cell or a note is read as its paragraphs.
	paragraphs, notes, cells int

	row                    []repeatedCell
	cellText               strings.Builder
	rowRepeat, cellsRepeat int
}

type repeatedCell struct {
	text   string
	repeat int
}

func (d *openDocument) visit(decoder *xml.Decoder, token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		switch token.Name.Local {
		case "tracked-changes", "note-citation", "creator-initials", "page-number", "ruby-text", "binary-data":
			return decoder.Skip()
		case "date", "date-string":
			if d.notes > 0 { // It tells when a comment was made.
				return decoder.Skip()
			}
		}
		d.start(token)
	case xml.EndElement:
		d.end(token.Name.Local)
	case xml.CharData:
		if d.paragraphs > 0 || d.notes > 0 {
			d.w.words(string(token))
		}
	}
	return nil
}

func (d *openDocument) noteStyle(element xml.StartElement) {
	switch element.Name.Local {
	case "style", "default-style", "list-style", "outline-style":
		d.style = attribute(element, "name")
		d.positions[d.style] = d.positions[attribute(element, "parent-style-name")]
	case "text-properties":
		if position := attribute(element, "text-position"); position != "" && d.style != "" {
			d.positions[d.style] = position
		}
	}
}

func (d *openDocument) start(element xml.StartElement) {
	name := element.Name.Local
	if d.inBody && d.kind == "" {
		d.kind = name
	}
	d.noteStyle(element)
	switch name {
	case "span":
		d.w.shift(name, d.positions[attribute(element, "style-name")])
	case "body":
		d.inBody = true
	case "p", "h":
		d.paragraphs++
		if d.notes == 0 {
			d.w.line()
		}
	case "line-break", "frame":
		d.separate()
	case "s":
		d.w.text(strings.Repeat(" ", min(count(element, "c"), maxSpaces)))
	case "tab":
		d.w.text("\t")
	case "note", "annotation":
		d.notes++
		d.w.space()
		d.w.text("[")
	case "page":
		d.slides++
		d.w.section(slideTitle(d.slides))
	case "notes":
		d.w.section(slideTitle(d.slides) + ", notes")
	case "table":
		if d.kind == "spreadsheet" && d.cells == 0 {
			d.w.section(attribute(element, "name"))
		}
	case "table-row":
		if d.cells == 0 {
			d.row, d.rowRepeat = d.row[:0], count(element, "number-rows-repeated")
		}
	case "table-cell", "covered-table-cell":
		if d.cells++; d.cells == 1 {
			d.cellsRepeat = min(count(element, "number-columns-repeated"), maxColumns)
			d.cellText.Reset()
			d.w = newWriter(&d.cellText)
		}
	}
}

func (d *openDocument) end(name string) {
	switch name {
	case "span":
		d.w.leave(name)
	case "p", "h":
		d.paragraphs--
		d.separate()
	case "title", "desc": // These describe a picture, or are a field in a sentence.
		d.w.space()
	case "creator":
		if d.notes > 0 {
			d.w.text(":")
			d.w.space()
		}
	case "note", "annotation":
		d.notes--
		d.w.gap = noGap
		d.w.text("]")
	case "table-row":
		if d.cells == 0 {
			d.printRow()
		}
	case "table-cell", "covered-table-cell":
		if d.cells--; d.cells == 0 {
			_ = d.w.flush() // A strings.Builder does not fail.
			d.w = d.document
			d.row = append(d.row, repeatedCell{strings.TrimSpace(d.cellText.String()), d.cellsRepeat})
		}
	}
}

// separate ends a line, except in a note, which stays in the line that it belongs to.
func (d *openDocument) separate() {
	if d.notes > 0 {
		d.w.space()
	} else {
		d.w.line()
	}
}

func (d *openDocument) printRow() {
	// A sheet ends in a million empty rows.
	if !slices.ContainsFunc(d.row, func(c repeatedCell) bool { return c.text != "" }) {
		return
	}
	for i := 0; i < d.rowRepeat && d.w.err == nil; i++ {
		d.w.row()
		for _, c := range d.row {
			if c.text == "" {
				d.w.cell()
				d.w.span(c.repeat)
				continue
			}
			for j := 0; j < c.repeat && d.w.err == nil; j++ {
				d.w.cell()
				d.w.text(c.text)
			}
		}
	}
	d.w.row()
}
