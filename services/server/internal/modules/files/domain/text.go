package domain

import (
	"strings"

	"example.com/bothy/services/server/internal/api"
)

// Text is what an extraction came to: the text of a file, or why there is none.
type Text struct {
	// Content is valid UTF-8 without NUL.
	Content string
	// Truncated says that the file has more text than Content.
	Truncated bool
	Failure   api.TextFailure
}

// HasText reports whether the text of files of that type is extracted.
func HasText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || mediaType == "application/pdf"
}
