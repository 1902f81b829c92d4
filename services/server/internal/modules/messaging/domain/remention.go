package domain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// candidate matches whatever could be a mention.
var candidate = regexp.MustCompile(`[@` + wideSign + `][A-Za-z0-9](?:[._-]*[A-Za-z0-9])*`)

// Remention gives each mention in a text the handle that rename returns for its own, which is in lower case. One for
// which that is "" is escaped. Code, quotes and addresses stay as they are.
func Remention(content string, rename func(handle string) string) string {
	// With a number in the place of each handle, Mentions says which of them count.
	n := 0
	counting := Mentions(candidate.ReplaceAllStringFunc(content, func(found string) string {
		n++
		return found[:signLength(found)] + strconv.Itoa(n)
	}))
	n = 0
	return candidate.ReplaceAllStringFunc(content, func(found string) string {
		n++
		if _, counts := slices.BinarySearch(counting, strconv.Itoa(n)); !counts {
			return found
		}
		sign, handle := found[:signLength(found)], found[signLength(found):]
		switch renamed := rename(strings.ToLower(handle)); {
		case strings.EqualFold(renamed, handle):
			return found
		case renamed != "":
			return sign + renamed
		case sign == wideSign:
			return "&#xFF20;" + handle // A backslash escapes only ASCII.
		}
		return `\` + found
	})
}
