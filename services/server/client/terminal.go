package client

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// terminalControls are the single characters that only a terminal can use: escape, bell, and the two that switch its
// character set. The parser reports them like tabs and line breaks.
const terminalControls = "\x1b\a\x0e\x0f"

// Plain cleans text, and removes the codes that a program writes for a terminal, such as colours, cursor movements
// and window titles.
func Plain(text string) string { return newTerminalFilter().plain(text) }

// terminalFilter is Plain for text that comes in pieces, where a code may be split between two of them.
type terminalFilter struct {
	parser *ansi.Parser
	kept   strings.Builder
}

func newTerminalFilter() *terminalFilter {
	f := &terminalFilter{parser: ansi.NewParser()}
	f.parser.SetHandler(ansi.Handler{
		Print: func(r rune) { f.kept.WriteRune(r) },
		Execute: func(control byte) {
			if strings.IndexByte(terminalControls, control) < 0 {
				f.kept.WriteByte(control)
			}
		},
	})
	return f
}

// plain returns what remains of the next piece, which must not end inside a character.
func (f *terminalFilter) plain(piece string) string {
	f.kept.Reset()
	for _, b := range []byte(Clean(piece)) {
		if b == '\n' {
			// A code that was cut off would otherwise swallow the rest of the text.
			f.parser.Reset()
		}
		f.parser.Advance(b)
	}
	return f.kept.String()
}
