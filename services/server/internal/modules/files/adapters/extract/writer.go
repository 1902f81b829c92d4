package extract

import (
	"bufio"
	"io"
	"strings"
)

// maxColumns is the width of the widest spreadsheet.
const maxColumns = 16384

// gap is what separates two pieces of text. Of several in a row, the widest counts.
type gap int

const (
	noGap gap = iota
	spaceGap
	lineGap
	sectionGap
)

var (
	gapText = [...]string{noGap: "", spaceGap: " ", lineGap: "\n", sectionGap: "\n\n"}
	oneLine = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")
)

// writer gives all formats one layout: a paragraph or a row is a line, tabs separate cells, and a section starts
// with "# " and its title. Gaps, tabs and titles wait for the text that follows them, so that empty paragraphs,
// rows and sections leave nothing behind.
type writer struct {
	out *bufio.Writer
	// err is the first error of out. Parsers stop when it is set.
	err error
	// pieces counts the pieces of text that were not blank.
	pieces int

	gap   gap
	title string

	inCell bool
	// column and nextColumn count from 0, and tabs is how many of them the row has so far.
	column, nextColumn, tabs int
}

func newWriter(out io.Writer) *writer { return &writer{out: bufio.NewWriter(out)} }

// verbatim prints s without regard to the layout.
func (w *writer) verbatim(s string) {
	if w.err == nil {
		_, w.err = w.out.WriteString(s)
	}
}

// text prints s with its white space, except that a cell stays on one line.
func (w *writer) text(s string) {
	blank := strings.TrimSpace(s) == ""
	if s == "" || blank && (w.title != "" || w.gap == spaceGap || w.inCell && w.gap != noGap) {
		return
	}
	if w.pieces > 0 && (w.gap != spaceGap || w.tabs >= w.column) {
		w.verbatim(gapText[w.gap])
	}
	if w.title != "" {
		w.verbatim("# " + oneLine.Replace(w.title) + "\n")
	}
	if w.tabs < w.column {
		w.verbatim(strings.Repeat("\t", w.column-w.tabs))
		w.tabs = w.column
	}
	if w.inCell {
		s = oneLine.Replace(s)
	}
	w.verbatim(s)
	w.gap, w.title = noGap, ""
	if !blank {
		w.pieces++
	}
}

// words prints s with each run of white space as one gap, which is how HTML and OpenDocument show it.
func (w *writer) words(s string) {
	for s != "" {
		end := strings.IndexAny(s, " \t\r\n\f")
		if end < 0 {
			w.text(s)
			return
		}
		w.text(s[:end])
		w.space()
		s = s[end+1:]
	}
}

func (w *writer) space() { w.gap = max(w.gap, spaceGap) }

// line ends a line or a paragraph.
func (w *writer) line() {
	if w.inCell {
		w.space()
	} else {
		w.gap = max(w.gap, lineGap)
	}
}

// section starts a part of the document, such as a sheet. The title may be empty.
func (w *writer) section(title string) {
	w.row()
	w.gap, w.title = sectionGap, title
}

// row starts or ends a row of a table.
func (w *writer) row() {
	w.inCell, w.column, w.nextColumn, w.tabs = false, 0, 0, 0
	w.line()
}

// cell starts the next cell of the row.
func (w *writer) cell() { w.cellAt(w.nextColumn) }

// cellAt starts the cell in a column.
func (w *writer) cellAt(column int) {
	w.inCell, w.column = true, min(column, maxColumns)
	w.span(1)
	w.space()
}

// span says how many columns the present cell covers.
func (w *writer) span(columns int) { w.nextColumn = w.column + min(max(columns, 1), maxColumns) }

func (w *writer) flush() error { return w.out.Flush() }
