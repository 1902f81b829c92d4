package conversation

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/bothy/services/server/client"
)

// IsImage reports whether a file is an image of a type that models take.
func IsImage(file client.File) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, file.MimeType)
}

// IsText reports whether a file is text of any kind, such as CSV, JSON or SVG.
func IsText(file client.File) bool {
	for kind := mimetype.Lookup(file.MimeType); kind != nil; kind = kind.Parent() {
		if kind.Is("text/plain") {
			return true
		}
	}
	return strings.HasPrefix(file.MimeType, "text/")
}

// DecodeText reads text as people save it: as its byte order mark says, else as
// UTF-8, and as Windows-1252 if nothing beyond ASCII in it is UTF-8.
func DecodeText(content []byte) string {
	fallback := unicode.UTF8
	if !utf8.Valid(content) && !bytes.ContainsFunc(content, func(r rune) bool {
		return r >= utf8.RuneSelf && r != utf8.RuneError
	}) {
		fallback = charmap.Windows1252
	}
	// These decoders replace what they cannot read and never fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), content)
	return client.Clean(string(decoded))
}
