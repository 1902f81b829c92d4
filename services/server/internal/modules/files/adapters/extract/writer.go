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

	place
	// tabs is how many of them the line has so far.
	tabs int
	// outer has the place of each open table.
	outer []place

	// Of the enclosures, the first opened ones have their bracket printed. unclosed has ended but may go on.
	enclosures []enclosure
	opened     int
	unclosed   brackets
	afterDigit bool
}

// place is where the text stands in a table. Columns count from 0.
type place struct {
	inCell             bool
	column, nextColumn int
	// firstColumn keeps a table inside a cell under the heading of that cell.
	firstColumn int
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
	w.rejoin()
	w.closeBracket()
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
	if blank {
		w.afterDigit = false
	} else {
		w.openBrackets(s)
		w.pieces++
	}
	w.verbatim(s)
	w.gap, w.title = noGap, ""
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
	w.firstColumn, w.outer, w.enclosures, w.opened = 0, nil, nil, 0
	w.row()
	w.gap, w.title = sectionGap, title
}

// table starts a table, which may stand in a cell.
func (w *writer) table() {
	w.outer = append(w.outer, w.place)
	w.firstColumn = w.column
	w.row()
}

// endTable goes on, in a new line, at the place where the table began.
func (w *writer) endTable() {
	w.row()
	if last := len(w.outer) - 1; last >= 0 {
		w.place, w.outer = w.outer[last], w.outer[:last]
	}
}

// row starts or ends a row of a table.
func (w *writer) row() {
	w.inCell, w.column, w.nextColumn, w.tabs = false, w.firstColumn, w.firstColumn, 0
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

// skip leaves columns empty before the next cell.
func (w *writer) skip(columns int) { w.nextColumn += min(max(columns, 0), maxColumns) }

func (w *writer) flush() error {
	w.closeBracket()
	return w.out.Flush()
}
