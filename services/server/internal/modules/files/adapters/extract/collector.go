package extract

import (
	"errors"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// errFull stops the reading of a file that has given all the text that is kept.
var errFull = errors.New("the text has reached its limit")

// collector takes what a parser prints, up to a limit. It trusts none of it.
type collector struct {
	limit   int
	printed []byte
	full    bool
	// grown is set by each Write, and cleared by the goroutine that watches the parser.
	grown atomic.Bool
}

// Write returns errFull once more than the limit has arrived.
func (c *collector) Write(p []byte) (int, error) {
	c.grown.Store(true)
	// The few bytes beyond the limit complete the character that crosses it.
	n := min(len(p), c.limit+utf8.UTFMax-len(c.printed))
	c.printed = append(c.printed, p[:n]...)
	if c.full = len(c.printed) == c.limit+utf8.UTFMax; c.full {
		return n, errFull
	}
	return n, nil
}

// result returns valid UTF-8 whose only control characters are tabs, line feeds and form feeds.
func (c *collector) result() domain.Text {
	content, cutBefore := cut(string(c.printed), c.limit)
	content = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\f':
			return -1
		}
		return r
	}, strings.ReplaceAll(content, "\r\n", "\n"))
	// Map has replaced each invalid byte by a character of three bytes.
	content, cutAfter := cut(content, c.limit)
	if strings.TrimSpace(content) == "" {
		return domain.Text{Failure: api.TextFailureNoText}
	}
	return domain.Text{Content: content, Truncated: cutBefore || cutAfter}
}

// start is the result of a parser that did not come to its end, and may have stopped inside a character.
func (c *collector) start() domain.Text {
	text := c.result()
	text.Content, text.Truncated = strings.TrimRight(text.Content, "\uFFFD"), true
	if text.Content == "" {
		return domain.Text{Failure: api.TextFailureNoText}
	}
	return text
}

// cut shortens text to at most limit bytes, at the start of a character, and reports whether it had to.
func cut(text string, limit int) (string, bool) {
	if len(text) <= limit {
		return text, false
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit], true
}
