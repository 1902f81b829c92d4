package extract

import (
	"bufio"
	"errors"
	"io"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode reads r in the encoding that its byte order mark names, or else in the declared one. With encoding.Nop
// that is UTF-8, and other bytes give encoding.ErrInvalidUTF8.
func decode(r io.Reader, declared encoding.Encoding) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(declared.NewDecoder()), encoding.UTF8Validator))
}

// readPlain prints plain text without its colour codes.
func readPlain(r io.Reader, w *writer) error {
	lines := bufio.NewReader(decode(r, encoding.Nop))
	for w.err == nil {
		// Line by line, an escape sequence that never ends cannot swallow the rest of the file.
		line, err := lines.ReadString('\n')
		w.text(ansi.Strip(line))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}
