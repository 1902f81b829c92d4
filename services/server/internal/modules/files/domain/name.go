package domain

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fallbackName stands in where cleaning leaves nothing.
const fallbackName = "file"

const (
	nonJoiner = '\u200c'
	joiner    = '\u200d'
)

// compoundEnding matches endings such as .tar.gz, .drawio.png and .tar.gz.asc.
var compoundEnding = regexp.MustCompile(`(\.[A-Za-z0-9]{1,10}){2,3}$`)

// joiningScripts are the scripts in which the joiner and the non-joiner are part of the spelling.
var joiningScripts = []*unicode.RangeTable{
	unicode.Arabic,
	unicode.Syriac,
	unicode.Nko,
	unicode.Mandaic,
	unicode.Adlam,
	unicode.Mongolian,
	unicode.Devanagari,
	unicode.Bengali,
	unicode.Gurmukhi,
	unicode.Gujarati,
	unicode.Oriya,
	unicode.Tamil,
	unicode.Telugu,
	unicode.Kannada,
	unicode.Malayalam,
	unicode.Sinhala,
	unicode.Tibetan,
	unicode.Myanmar,
	unicode.Khmer,
}

// CleanName turns whatever a client sent into a name that is safe to show and
// to save: composed, without folders and invisible characters, and at most
// maxBytes long. It refuses nothing, because a name is only a label.
func CleanName(raw string, maxBytes int) string {
	name := raw[strings.LastIndexAny(raw, `/\`)+1:]
	// Map also replaces invalid UTF-8.
	name = tidy(strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, name))
	if len(name) > maxBytes {
		ending := compoundEnding.FindString(name)
		if ending == "" || len(ending) >= maxBytes {
			ending = path.Ext(name)
		}
		if len(ending) > maxBytes {
			ending = ""
		}
		// The cut can end inside a character, which is then invalid and dropped.
		name = tidy(strings.ToValidUTF8(name[:maxBytes-len(ending)], "") + ending)
	}
	if name == "" || name == "." || name == ".." {
		return fallbackName
	}
	return name
}

func invisible(r rune) bool {
	zeroWidth := r == '\u200b' || r == '\u2060' || r == '\ufeff'
	return zeroWidth || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// tidy composes and trims a name. It drops the joiners that change nothing visible, because those would let two
// different names look the same.
func tidy(name string) string {
	runes := []rune(norm.NFC.String(name))
	var kept strings.Builder
	// base is the character that the marks since then belong to, or zero after a joiner.
	var base rune
	for i, r := range runes {
		switch {
		case r == joiner || r == nonJoiner:
			if !joins(base, r, runes[min(i+1, len(runes)-1)]) {
				continue
			}
			base = 0
		case !unicode.Is(unicode.Inherited, r):
			base = r
		}
		kept.WriteRune(r)
	}
	return strings.TrimSpace(norm.NFC.String(kept.String()))
}

// joins reports whether a joiner or non-joiner has an effect between two characters.
func joins(before, r, after rune) bool {
	// Persian also attaches its suffixes to Latin words and to numbers.
	suffixed := unicode.In(before, unicode.Letter, unicode.Digit) && unicode.Is(unicode.Arabic, after)
	return unicode.In(before, joiningScripts...) || suffixed || r == joiner && pictograph(before) && pictograph(after)
}

// pictograph covers the emoji, including those that are newer than Go's tables.
func pictograph(r rune) bool {
	return r >= '\U0001f000' && r <= '\U0001faff' || r >= '\u2190' && r <= '\u2bff'
}
