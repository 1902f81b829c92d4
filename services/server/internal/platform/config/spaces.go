package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/runenames"
)

// oddSpace is a character that looks like a space or like nothing, and that YAML takes for part of a word. Such
// characters come along when an example is copied from a web page or a mail.
const oddSpace = `[^\x20\P{Zs}]|\p{Cf}`

var (
	oddSpacePattern = regexp.MustCompile(oddSpace)
	// falseComment is a comment that would silently become part of the value before it.
	falseComment = regexp.MustCompile(`(` + oddSpace + `)#`)
	comment      = regexp.MustCompile(`(^|[ \t])#.*`)
)

// noteOddSpace adds a problem if text has an odd space, which nobody could find by looking at it.
func (l *loader) noteOddSpace(where, text string) {
	if found := oddSpacePattern.FindString(text); found != "" {
		r, _ := utf8.DecodeRuneInString(found)
		l.problemf("%s: has the character %U (%s); type the line again with ordinary spaces",
			where, r, strings.ToLower(runenames.Name(r)))
	}
}

// noteOddSpaces does so for each line of a file that has been refused. Comments are left out.
func (l *loader) noteOddSpaces(path string, data []byte) {
	// The decoder replaces what it cannot read, and never fails.
	text, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	for i, line := range strings.Split(text, "\n") {
		l.noteOddSpace(fmt.Sprintf("%s:%d", path, i+1), comment.ReplaceAllString(line, ""))
	}
}
