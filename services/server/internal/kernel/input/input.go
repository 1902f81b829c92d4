// Package input holds the rules for request values that several modules share.
package input

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.com/bothy/services/server/internal/kernel/errs"
)

// Label returns a name or title composed and trimmed, so that it equals the
// same text typed on another system. It refuses one that shows nothing, spans
// lines or reorders the text around it.
func Label(pointer, text string) (string, error) {
	text = strings.TrimFunc(norm.NFC.String(text), blank)
	if text == "" {
		return "", errs.Invalid(pointer, "empty", "Must not be empty.")
	}
	if strings.ContainsFunc(text, Disruptive) {
		return "", errs.Invalid(pointer, "invalid", "Must be one line without control characters.")
	}
	return text, nil
}

// Disruptive reports whether r breaks a line or overrides the direction of text.
func Disruptive(r rune) bool {
	overridesDirection := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) || overridesDirection
}

// blank also covers the invisible characters that pasting brings along.
func blank(r rune) bool {
	return unicode.IsSpace(r) || r >= '\u200b' && r <= '\u200f' || r == '\u2060' || r == '\ufeff'
}

// NameKey is equal for labels that differ only in case. It is computed here
// because lower() in PostgreSQL depends on the locale of the database.
func NameKey(label string) string { return cases.Fold().String(label) }

// Expiry returns an optional expiry as it will be stored, or zero for none.
func Expiry(pointer string, at *time.Time, now time.Time) (time.Time, error) {
	if at == nil {
		return time.Time{}, nil
	}
	expiry := at.UTC().Truncate(time.Microsecond)
	if !expiry.After(now) {
		return time.Time{}, errs.Invalid(pointer, "out_of_range", "This date has passed. Choose one in the future.")
	}
	// An offset can push the last day of 9999 past what RFC 3339 can write.
	if expiry.Year() > 9999 {
		return time.Time{}, errs.Invalid(pointer, "out_of_range", "Choose a date before the year 10000.")
	}
	return expiry, nil
}

// IfMatch compares an If-Match header with the current version of a resource.
// An absent header always matches.
func IfMatch(header string, version int64) error {
	if header == "" || header == "*" {
		return nil
	}
	for tag := range strings.SplitSeq(header, ",") {
		if strings.Trim(tag, `" `) == strconv.FormatInt(version, 10) {
			return nil
		}
	}
	return errs.New(errs.VersionConflict, "The current version is %d. Load it and apply your change again.", version)
}

// Patch overwrites *field if a PATCH body gave a value for it.
func Patch[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// PatchLabel is Patch for a name or title, which it checks like Label.
func PatchLabel(pointer string, field, given *string) (err error) {
	if given != nil {
		*field, err = Label(pointer, *given)
	}
	return err
}
