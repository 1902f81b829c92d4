package domain

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/bothy/services/server/internal/kernel/fold"
)

// Match says how well a typed text fits a principal. A lower value is a better match.
type Match int

// The matches, from the best to none.
const (
	// MatchHandle is the whole handle.
	MatchHandle Match = iota
	// MatchStart is the start of the handle or of the name.
	MatchStart
	// MatchWords is the starts of any of their words, in any order.
	MatchWords
	// NoMatch is worse than every match.
	NoMatch
)

// Name is the handle and the display name of a principal, prepared for matching.
type Name struct {
	handle string
	// spellings hold the display name, the handle and, if it differs, the name with its umlauts written out.
	spellings []spelling
}

// spelling is the folded letters of a text without what stood between its words, so that "obrien" finds O'Brien.
type spelling struct {
	letters string
	// wordStarts are offsets into letters.
	wordStarts []int
}

var umlautsWrittenOut = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "ae", "Ö", "oe", "Ü", "ue")

// NewName prepares a handle and a display name.
func NewName(handle, displayName string) Name {
	name := Name{handle: handle, spellings: []spelling{spell(displayName), spell(handle)}}
	if writtenOut := umlautsWrittenOut.Replace(displayName); writtenOut != displayName {
		name.spellings = append(name.spellings, spell(writtenOut))
	}
	return name
}

func spell(text string) (s spelling) {
	for _, word := range foldedWords(text) {
		for i, r := range word {
			// A family name and a given name in Chinese, Japanese or Korean have no space between them.
			if i == 0 || fold.IsUnspaced(r) || unicode.Is(unicode.Hangul, r) {
				s.wordStarts = append(s.wordStarts, len(s.letters)+i)
			}
		}
		s.letters += word
	}
	return s
}

func foldedWords(text string) []string {
	var folded strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			folded.WriteRune(unicode.ToLower(r))
		} else {
			folded.WriteString(fold.Rune(r))
		}
	}
	plain := strings.Map(func(r rune) rune {
		if fold.IsAccent(r) {
			return -1
		}
		return r
	}, folded.String())
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// Compare orders names alphabetically, without regard to case and accents.
func (n Name) Compare(other Name) int {
	return cmp.Or(cmp.Compare(n.spellings[0].letters, other.spellings[0].letters), cmp.Compare(n.handle, other.handle))
}

// NameQuery is what someone has typed to find a principal. Without letters or digits it matches everyone.
type NameQuery struct {
	handle, letters string
	words           []string
}

// NewNameQuery prepares a typed text.
func NewNameQuery(typed string) NameQuery {
	words := foldedWords(typed)
	return NameQuery{handle: FoldHandle(typed), letters: strings.Join(words, ""), words: words}
}

// Match returns how well q fits a name.
func (q NameQuery) Match(name Name) Match {
	if q.handle == name.handle {
		return MatchHandle
	}
	if slices.ContainsFunc(name.spellings, func(s spelling) bool { return strings.HasPrefix(s.letters, q.letters) }) {
		return MatchStart
	}
	for _, word := range q.words {
		if !name.hasWordStartingWith(word) {
			return NoMatch
		}
	}
	return MatchWords
}

func (n Name) hasWordStartingWith(prefix string) bool {
	for _, s := range n.spellings {
		for _, start := range s.wordStarts {
			if strings.HasPrefix(s.letters[start:], prefix) {
				return true
			}
		}
	}
	return false
}
