package domain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var mentionToken = regexp.MustCompile(`@[A-Za-z0-9][A-Za-z0-9._-]*`)

// Mentions returns the distinct handles that a text names outside code, in
// lower case and ascending.
func Mentions(content string) []string {
	if !strings.Contains(content, "@") {
		return nil
	}
	prose := withoutCode(content)
	var handles []string
	for _, at := range mentionToken.FindAllStringIndex(prose, -1) {
		before, _ := utf8.DecodeLastRuneInString(prose[:at[0]])
		if unicode.IsLetter(before) || unicode.IsDigit(before) || strings.ContainsRune("_.-@/", before) {
			continue
		}
		handles = append(handles, strings.ToLower(strings.TrimRight(prose[at[0]+1:at[1]], "._-")))
	}
	slices.Sort(handles)
	return slices.Compact(handles)
}
