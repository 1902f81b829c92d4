package domain

import (
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"example.com/bothy/services/server/internal/api"
)

// Text is what an extraction came to: the text of a file, or why there is none.
type Text struct {
	// Content is valid UTF-8 without NUL.
	Content string
	// Truncated says that the extraction met a limit before the end of the file.
	Truncated bool
	Failure   api.TextFailure
}

// Format is a family of media types whose text is read in the same way.
type Format string

// The formats that have text.
const (
	FormatPlain        Format = "plain"
	FormatHTML         Format = "html"
	FormatMail         Format = "mail"
	FormatPDF          Format = "pdf"
	FormatDOCX         Format = "docx"
	FormatXLSX         Format = "xlsx"
	FormatPPTX         Format = "pptx"
	FormatOpenDocument Format = "opendocument"
)

// FormatOf returns the format of a media type, or "" if its text is not extracted.
func FormatOf(mediaType string) Format {
	const office, open = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
	switch mediaType {
	case "application/pdf":
		return FormatPDF
	case "text/html", "application/xhtml+xml":
		return FormatHTML
	case "message/rfc822":
		return FormatMail
	case office + "wordprocessingml.document":
		return FormatDOCX
	case office + "spreadsheetml.sheet":
		return FormatXLSX
	case office + "presentationml.presentation":
		return FormatPPTX
	case open + "text", open + "spreadsheet", open + "presentation",
		open + "text-template", open + "spreadsheet-template", open + "presentation-template":
		return FormatOpenDocument
	}
	// RTF and the Netpbm images are written in characters, but those are not what a person sees.
	if mediaType == "text/rtf" || strings.HasPrefix(mediaType, "image/x-portable-") {
		return ""
	}
	if strings.HasPrefix(mediaType, "text/") {
		return FormatPlain
	}
	for known := mimetype.Lookup(mediaType); known != nil; known = known.Parent() {
		if known.Is("text/plain") {
			return FormatPlain
		}
	}
	return ""
}

// HasText reports whether the text of files of that type is extracted.
func HasText(mediaType string) bool { return FormatOf(mediaType) != "" }

// MayBeLockedDocument reports whether files of that type can be Office documents that need a password. Of the newer
// formats, only the container shows then.
func MayBeLockedDocument(mediaType string) bool {
	switch mediaType {
	case "application/x-ole-storage", "application/msword", "application/vnd.ms-excel", "application/vnd.ms-powerpoint":
		return true
	}
	return false
}
