package extract

import (
	"fmt"
	"slices"
	"strings"
)

// brackets set off text whose place on the page has a meaning. Without them, 10 to the power of 6 would read as 106.
type brackets struct {
	open, close string
	// joins makes neighbours share one pair, because editors split text into runs at will.
	joins bool
}

var (
	parentheses = brackets{open: "(", close: ")"}
	superscript = brackets{open: "^(", close: ")", joins: true}
	subscript   = brackets{open: "_(", close: ")", joins: true}
	// bareSubscript leaves a word such as CO2 whole, so that search finds it.
	bareSubscript = brackets{joins: true}
)

// enclosure is a pair of brackets around the content of an element.
type enclosure struct {
	brackets
	element string
}

// enclose puts brackets around the text up to the end of the element. They are left out if it has none.
func (w *writer) enclose(element string, b brackets) {
	w.enclosures = append(w.enclosures, enclosure{b, element})
}

// leave takes the end of any element, and ends the innermost enclosure if it belongs to that.
func (w *writer) leave(element string) {
	last := len(w.enclosures) - 1
	if last < 0 || w.enclosures[last].element != element {
		return
	}
	if b := w.enclosures[last].brackets; w.opened > last && b != (brackets{}) {
		w.closeBracket()
		w.unclosed = b
	}
	w.enclosures, w.opened = w.enclosures[:last], min(w.opened, last)
}

// rejoin takes back the closing of a bracket that the next text would only open again.
func (w *writer) rejoin() {
	next := slices.IndexFunc(w.enclosures[w.opened:], func(e enclosure) bool { return e.brackets != brackets{} })
	if next >= 0 && w.gap == noGap && w.unclosed.joins && w.enclosures[w.opened+next].brackets == w.unclosed {
		w.unclosed, w.opened = brackets{}, w.opened+next+1
	}
}

// openBrackets prints the brackets that have waited for text, of which s is the next piece.
func (w *writer) openBrackets(s string) {
	for ; w.opened < len(w.enclosures); w.opened++ {
		w.verbatim(w.enclosures[w.opened].open)
	}
	if last := s[len(s)-1]; w.opened == 0 || !w.enclosures[w.opened-1].joins {
		w.afterDigit = '0' <= last && last <= '9'
	}
}

func (w *writer) closeBracket() {
	w.verbatim(w.unclosed.close)
	w.unclosed = brackets{}
}

// shift encloses an element of prose by its position, which is a word that starts with "sup" or "sub", or a height
// above the baseline. Any other position is the normal one.
func (w *writer) shift(element, position string) {
	var height float64
	if position != "" {
		_, _ = fmt.Sscan(position, &height) // It stops at a per cent sign, and a word leaves 0.
	}
	lowered := height < 0 || strings.HasPrefix(position, "sub")
	switch {
	case height > 0 || strings.HasPrefix(position, "sup"):
		w.enclose(element, superscript)
	case lowered && w.afterDigit:
		w.enclose(element, subscript)
	case lowered:
		w.enclose(element, bareSubscript)
	default:
		w.enclose(element, brackets{})
	}
}
