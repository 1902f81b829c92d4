package conversation

import (
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"example.com/bothy/services/server/client"
)

// IsImage reports whether a file is an image of a type that models take.
func IsImage(file client.File) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, file.MimeType)
}

// IsAudio reports whether a file is a recording without a picture.
func IsAudio(file client.File) bool { return strings.HasPrefix(file.MimeType, "audio/") }

// IsText reports whether a file is text of any kind, such as CSV, JSON or SVG, in any encoding.
func IsText(file client.File) bool {
	for kind := mimetype.Lookup(file.MimeType); kind != nil; kind = kind.Parent() {
		if kind.Is("text/plain") {
			return true
		}
	}
	return strings.HasPrefix(file.MimeType, "text/")
}

// Verbatim returns the content of a UTF-8 file without its byte order mark.
func Verbatim(content []byte) string {
	return client.Clean(strings.TrimPrefix(string(content), "\uFEFF"))
}
