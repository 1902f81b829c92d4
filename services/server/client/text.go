package client

import (
	"net/http"
	"strings"
	"unicode/utf8"
)

// MaxInlineBytes is the most text that the helpers offer as the content of a
// message. The server's own limit is usually lower and shows as a 413.
const MaxInlineBytes = 1 << 20

// Clean replaces what the server refuses in text, U+0000 and invalid UTF-8, with U+FFFD.
func Clean(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Clip cleans text and shortens it to at most limit characters, marking a cut with an ellipsis.
func Clip(text string, limit int) string {
	text = Clean(text)
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(head(text, limit*utf8.UTFMax))[:limit-1]) + "…"
}

// RefusesText reports whether err refuses the content of a message, as too
// long or for too many mentions. Such a text can still go as a file.
func RefusesText(err error) bool {
	return Status(err) == http.StatusRequestEntityTooLarge || isInvalidAt(err, "/content_md") ||
		isInvalidAt(err, "/reply/content_md") ||
		isInvalidAt(err, "/first_message/content_md")
}

// head returns the longest start of valid text that has at most limit bytes and splits no character.
func head[T string | []byte](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// splitUnfinished cuts off the bytes of a last character that has not fully arrived.
func splitUnfinished(text []byte) (whole, rest []byte) {
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i], text[i:]
		}
	}
	return text, nil
}
