package mediatype

import (
	"bytes"
	"net/mail"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const plainText = "text/plain"

var (
	// patchStart matches the output of diff, svn diff, git diff, git show and git format-patch.
	patchStart = regexp.MustCompile(
		`\A(diff -|Index: .*\n={10}|--- .*\n\+\+\+ |From [0-9a-f]{40,64} Mon Sep 17 |commit [0-9a-f]{40,64}\b)`)
	// pdfHeader tells the first line of a PDF from a sentence that mentions it.
	pdfHeader = regexp.MustCompile(`\A\s*%PDF-\d\.\d *([\r\n%]|\d+ \d+ obj|\z)`)
)

// asText returns the start of a file without its byte order mark and with spaces for the control characters that
// terminals and old editors leave in text. ok is false if it has others, as every binary format does.
func asText(head []byte) (text []byte, ok bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	// In any other encoding, these characters are more likely to be binary data. The head may end inside a character.
	lenient := utf8.Valid(text) || len(head) == HeadBytes && len(bytes.ToValidUTF8(text, nil)) > len(text)-utf8.UTFMax
	for i, b := range text {
		switch {
		case b >= ' ', b == '\t', b == '\n', b == '\f', b == '\r', b == '\x1b':
		case lenient && (b >= '\a' && b <= '\x0f' || b >= '\x1a'):
			text[i] = ' '
		default:
			return nil, false
		}
	}
	return text, err == nil
}

// withoutStrayNULs returns head with spaces for the few NULs that an export or a crash leaves in text. It keeps them if
// there are many, as in a binary format or in UTF-16.
func withoutStrayNULs(head []byte) []byte {
	const bytesPerNUL = 8
	if bytes.Count(head, []byte{0})*bytesPerNUL > len(head) {
		return head
	}
	return bytes.ReplaceAll(head, []byte{0}, []byte{' '})
}

// isWrittenAsText reports whether a file can consist of text and still be of that format, which the library does
// not count as text.
func isWrittenAsText(format *mimetype.MIME, text []byte) bool {
	if format.Is("application/pdf") {
		return pdfHeader.Match(text)
	}
	return slices.ContainsFunc([]string{
		"application/postscript", "application/vnd.fdf", "application/pkcs7-signature", "application/x-archive",
		"application/vnd.apple.mpegurl", "image/x-xpixmap", "image/vnd.dxf",
	}, format.Is)
}

// textType returns which kind of text this is.
func textType(text []byte) string {
	switch {
	case patchStart.Match(text):
		return patchType
	case isMail(text):
		return mailType
	}
	format := mimetype.Detect(text)
	if !descends(format, plainText) {
		// With another first letter it no longer starts like a binary format, and a table is still a table.
		format = mimetype.Detect(append([]byte{'_'}, text[1:]...))
	}
	// The library takes any note that starts with a date and a subject for an e-mail.
	if !descends(format, plainText) || format.Is(mailType) {
		return plainText
	}
	return name(format)
}

// isMail reports whether text starts with the header of an e-mail, whose fields can come in any order.
func isMail(text []byte) bool {
	message, err := mail.ReadMessage(bytes.NewReader(text))
	// A mailbox starts with such a line, and holds many messages.
	if err != nil || bytes.HasPrefix(text, []byte("From ")) {
		return false
	}
	has := func(field string) bool { return message.Header.Get(field) != "" }
	_, undated := message.Header.Date()
	return (has("From") || has("To")) &&
		(has("Message-Id") || has("Mime-Version") || has("Received") || has("Content-Type") || undated == nil)
}
