package extract

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

func init() {
	message.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if _, name := charset.Lookup(label); name == withoutDecoder {
			return nil, errUnknownEncoding
		}
		return charset.NewReaderLabel(label, r)
	}
}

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
	m := mailReader{w: w, partsLeft: bounds.entries}
	// A message that is cut off in the middle of its base64 has no more text than was printed.
	if err := m.message(file); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	w.section("Attachments")
	for _, name := range m.attachments {
		w.text(name)
		w.line()
	}
	return nil
}

// message prints one message.
func (m *mailReader) message(r io.Reader) error {
	buffered := bufio.NewReader(r)
	// A message that was taken from a mailbox may start with the line that separated it from the one before.
	if start, _ := buffered.Peek(len("From ")); string(start) == "From " {
		_, _ = buffered.ReadString('\n') // A read error comes again.
	}
	entity, undecodable := message.Read(buffered)
	if entity == nil {
		return undecodable
	}
	for _, name := range shownHeaders {
		// A header that does not decode comes as it is, and the collector marks the bytes that are not UTF-8.
		value, _ := entity.Header.Text(name)
		if isShifted(value) {
			value = "\uFFFD"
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
	if strings.HasPrefix(mediaType, "multipart/") {
		// This supplies a closing boundary that is missing. After one that is there, nothing is read.
		entity.Body = io.MultiReader(entity.Body, strings.NewReader("\r\n--"+parameters["boundary"]+"--"))
		return m.multipart(entity.MultipartReader(), mediaType == "multipart/alternative", shown)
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
		m.w.section("Attached message")
		return m.message(entity.Body)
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
	before, partsBefore := m.w.pieces, m.partsLeft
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
	if m.partsLeft == partsBefore && m.w.err == nil { // The boundary is nowhere in the body.
		return errDamaged
	}
	return nil
}
