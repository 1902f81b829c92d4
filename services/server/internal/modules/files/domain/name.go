package domain

import (
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fallbackName stands in where cleaning leaves nothing.
const fallbackName = "file"

// CleanName turns whatever a client sent into a name that is safe to show and
// to save: composed, without folders and invisible characters, and at most
// maxBytes long. It refuses nothing, because a name is only a label.
func CleanName(raw string, maxBytes int) string {
	name := raw[strings.LastIndexAny(raw, `/\`)+1:]
	// Map also replaces invalid UTF-8.
	name = strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, name)
	name = strings.TrimSpace(norm.NFC.String(name))
	if len(name) > maxBytes {
		extension := path.Ext(name)
		if len(extension) > maxBytes {
			extension = ""
		}
		// The cut can end inside a character, which is then invalid and dropped.
		name = strings.TrimSpace(strings.ToValidUTF8(name[:maxBytes-len(extension)], "") + extension)
	}
	if name == "" || name == "." || name == ".." {
		return fallbackName
	}
	return name
}

func invisible(r rune) bool {
	zeroWidth := r >= '\u200b' && r <= '\u200d' || r == '\u2060' || r == '\ufeff'
	return zeroWidth || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
