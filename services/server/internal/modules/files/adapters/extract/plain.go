package extract

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// withoutDecoder is the name that the library gives to the charsets which it would read as one U+FFFD.
const withoutDecoder = "replacement"

// decode reads r in the encoding that its byte order mark names, or else in the declared one. With encoding.Nop
// that is UTF-8, and other bytes give encoding.ErrInvalidUTF8.
func decode(r io.Reader, declared encoding.Encoding) io.Reader {
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(declared.NewDecoder()), validUTF8{}))
}

// validUTF8 is encoding.UTF8Validator, except that a file may be cut off in its last character, as logs are.
type validUTF8 struct{ transform.NopResetter }

// Transform implements transform.Transformer.
func (validUTF8) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = encoding.UTF8Validator.Transform(dst, src, false)
	if atEOF && errors.Is(err, transform.ErrShortSrc) {
		return unicode.UTF8.NewDecoder().Transform(dst, src, true)
	}
	return written, read, err
}

// isShifted reports whether text switches to an Asian character set of ISO 2022. Its bytes pass for UTF-8, but do
// not stand for those characters. Terminals use other sequences of that standard, such as ESC ( B.
func isShifted(text string) bool {
	return strings.Contains(text, "\x1b$") || strings.Contains(text, "\x1b(I")
}

// readPlain prints plain text without its colour codes.
func readPlain(r io.Reader, w *writer) error {
	lines := bufio.NewReader(decode(r, encoding.Nop))
	for w.err == nil {
		// Line by line, an escape sequence that never ends cannot swallow the rest of the file.
		line, err := lines.ReadString('\n')
		if isShifted(line) {
			return errUnknownEncoding
		}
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
