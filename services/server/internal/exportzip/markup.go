package exportzip

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"time"
	"unicode"
)

// markup is HTML that is being written. html/template would take most of the time of an export.
type markup struct{ bytes.Buffer }

// verbatim is a text whose direction marks stay, because it has a block of its own.
type verbatim string

// f appends HTML with an escaped argument in the place of each %s, which must be in text or in a quoted attribute. A
// time becomes an element.
func (m *markup) f(pattern string, arguments ...any) {
	for _, argument := range arguments {
		var before string
		before, pattern, _ = strings.Cut(pattern, "%s")
		m.WriteString(before)
		switch argument := argument.(type) {
		case verbatim:
			m.WriteString(html.EscapeString(string(argument)))
		case time.Time:
			m.WriteString("<time>")
			m.Write(argument.UTC().AppendFormat(m.AvailableBuffer(), "2006-01-02 15:04"))
			m.WriteString("</time>")
		case string:
			m.WriteString(html.EscapeString(strings.Map(showDirectionMark, argument)))
		default:
			m.WriteString(html.EscapeString(fmt.Sprint(argument)))
		}
	}
	m.WriteString(pattern)
}

// showDirectionMark keeps a name from turning its own ending or its neighbors around.
func showDirectionMark(r rune) rune {
	if r > '\u2029' && unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

// head begins a page that lies so far below the top. A file's own origin is not 'self' in every browser.
func (m *markup) head(title, top string) {
	m.f(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self' file:; `+
		`img-src 'self' file:; media-src 'self' file:; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title><link rel="stylesheet" href="%sstyle.css"></head><body>
`, title, top)
}

// counted returns a number with its noun.
func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
