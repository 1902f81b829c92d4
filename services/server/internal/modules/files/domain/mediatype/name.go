package mediatype

import (
	"bytes"
	"net/mail"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	htmlType  = "text/html"
	xhtmlType = "application/xhtml+xml"
	xmlType   = "text/xml"
	mailType  = "message/rfc822"
	patchType = "text/x-diff"
)

var (
	pageEndings  = []string{".html", ".htm", ".xhtml", ".xht", ".shtml"}
	mailEndings  = []string{".eml", ".mht", ".mhtml"}
	xmlEndings   = []string{".xml", ".xsd", ".xsl", ".xslt"}
	patchEndings = []string{".patch", ".diff"}
	// emptyEndings say nothing of a text, because no text has them by right. An export or a failed download does.
	emptyEndings = []string{".bin", ".tmp", ".doc", ".xls", ".pdf", ".zip", ".png", ".jpg", ".jpeg", ".gif"}

	// wordEnding tells an extension from the end of a date or a version.
	wordEnding = regexp.MustCompile(`\A\.[a-z]\w*\z`)
	// preamble matches the comments and declarations before the first element.
	preamble  = regexp.MustCompile(`(?s)\A(\s+|<!--.*?-->|<\?xml.*?\?>)*`)
	pageStart = regexp.MustCompile(`(?i)\A<(!doctype\s+html|html)[\s>]`)
)

// WithName returns the type of a file that starts with head, and for which Detect has returned detected.
//
// Markdown, XML and templates can start like a web page, and notes and patches like an e-mail. Read as such they lose
// text, while a page or an e-mail that is read as plain text loses none. So these two types need a name that agrees,
// or else a name that says nothing and a start that leaves no doubt. A name only chooses among types of text.
func WithName(detected, fileName string, head []byte) string {
	ending := strings.ToLower(path.Ext(fileName))
	nameless := !wordEnding.MatchString(ending) || slices.Contains(emptyEndings, ending)
	text, _ := asText(withoutStrayNULs(head))
	switch detected {
	case plainText:
		if slices.Contains(pageEndings, ending) && bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
			return htmlType
		}
	case htmlType, xhtmlType:
		switch {
		case slices.Contains(pageEndings, ending), nameless && pageStart.Match(text[len(preamble.Find(text)):]):
		case slices.Contains(xmlEndings, ending), detected == xhtmlType:
			return xmlType
		default:
			return plainText
		}
	case mailType:
		switch {
		case slices.Contains(mailEndings, ending), nameless && wasMailed(text):
		case slices.Contains(patchEndings, ending):
			return patchType
		default:
			return plainText
		}
	}
	return detected
}

// wasMailed reports whether text starts with a field that only mail programs write.
func wasMailed(text []byte) bool {
	message, err := mail.ReadMessage(bytes.NewReader(text))
	return err == nil && message.Header.Get("Message-Id")+message.Header.Get("Received") != ""
}
