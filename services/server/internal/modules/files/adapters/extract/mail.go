package extract

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

func init() { message.CharsetReader = charset.NewReaderLabel }

// shownHeaders are those that a mail program shows above a message.
var shownHeaders = []string{"From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"}

// mailReader prints a message and those that are attached to it.
type mailReader struct {
	w           *writer
	partsLeft   int
	attachments []string
}

// readMail prints the headers and the body of a message, and then the names of its attachments.
func readMail(file io.Reader, bounds limits, w *writer) error {
	entity, err := message.Read(file)
	if entity == nil {
		return err
	}
	m := mailReader{w: w, partsLeft: bounds.entries}
	if err := m.message(entity, err); err != nil {
		return err
	}
	w.section("Attachments")
	for _, name := range m.attachments {
		w.text(name)
		w.line()
	}
	return nil
}

// message prints one message. undecodable is the error with which the library has returned the entity.
func (m *mailReader) message(entity *message.Entity, undecodable error) error {
	for _, name := range shownHeaders {
		value, err := entity.Header.Text(name)
		if err != nil || !utf8.ValidString(value) {
			return errUnknownEncoding
		}
		if value != "" {
			m.w.text(name + ": " + value)
			m.w.line()
		}
	}
	return m.part(entity, undecodable, true)
}

// part notes the attachments in a part of a message and, if it is shown, prints its text.
func (m *mailReader) part(entity *message.Entity, undecodable error, shown bool) error {
	if m.partsLeft--; m.partsLeft < 0 {
		return errTooComplex
	}
	// A header whose parameters are malformed comes back whole, and still starts with its value.
	mediaType, parameters, _ := entity.Header.ContentType()
	disposition, dispositionParameters, _ := entity.Header.ContentDisposition()
	if parts := entity.MultipartReader(); parts != nil {
		return m.multipart(parts, mediaType == "multipart/alternative", shown)
	}
	name := cmp.Or(dispositionParameters["filename"], parameters["name"])
	if name != "" {
		m.attachments = append(m.attachments, name)
	}
	isHTML := strings.HasPrefix(mediaType, "text/html")
	switch {
	case !shown:
		return nil
	case mediaType == "message/rfc822":
		attached, err := message.Read(entity.Body)
		if attached == nil {
			return err
		}
		m.w.section("Attached message")
		return m.message(attached, err)
	case name != "",
		strings.HasPrefix(disposition, "attachment"),
		!isHTML && !strings.HasPrefix(mediaType, "text/plain"):
		return nil
	case undecodable != nil:
		return errUnknownEncoding
	}
	m.w.section("")
	switch {
	case !isHTML:
		return readPlain(entity.Body, m.w)
	case parameters["charset"] != "":
		// The library has applied this charset, which overrules the one in the page.
		return readMarkup(decode(entity.Body, encoding.Nop), m.w)
	}
	return readHTML(entity.Body, m.w)
}

// multipart reads all parts. Of alternatives, which start with the plainest, it shows the first that has text.
func (m *mailReader) multipart(parts message.MultipartReader, alternatives, shown bool) error {
	before := m.w.pieces
	for m.w.err == nil {
		entity, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if entity == nil {
			return err
		}
		if err := m.part(entity, err, shown && (!alternatives || m.w.pieces == before)); err != nil {
			return err
		}
	}
	return nil
}
