package domain

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/bothy/services/server/internal/kernel/fold"
)

// NameIndex finds principals by what people type for them: the start of the name or of the handle, or the starts of any
// of their words in any order, without regard to case and accents. Its lists are sorted, so a search takes as long as
// its matches are many, and not as the index is large.
type NameIndex struct {
	// spellings holds, for each principal, the name, the handle and the name with its umlauts written out.
	spellings [][]spelling
	byHandle  map[string]int
	// starts holds the text from each word on. It has a list for the start of the name, one for
	// the starts of the other spellings, and one for all later words, which is the order of the results.
	starts [3][]wordStart
}

// Name is what a principal is found by.
type Name struct{ Handle, DisplayName string }

// spelling is the folded letters of a text without what stood between its words, so that "obrien" finds O'Brien.
type spelling struct {
	letters string
	// wordStarts are offsets into letters.
	wordStarts []int
}

// wordStart is a spelling from one of its words to its end, and the position of its principal.
type wordStart struct {
	letters  string
	position int
}

var umlautsWrittenOut = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "ae", "Ö", "oe", "Ü", "ue")

// NewNameIndex returns the index of some names.
func NewNameIndex(names []Name) *NameIndex {
	x := &NameIndex{spellings: make([][]spelling, len(names)), byHandle: make(map[string]int, len(names))}
	for position, name := range names {
		spellings := []spelling{spell(name.DisplayName), spell(name.Handle)}
		if writtenOut := umlautsWrittenOut.Replace(name.DisplayName); writtenOut != name.DisplayName {
			spellings = append(spellings, spell(writtenOut))
		}
		x.spellings[position], x.byHandle[name.Handle] = spellings, position
		for i, s := range spellings {
			for _, offset := range s.wordStarts {
				list := &x.starts[min(i, 1)]
				if offset > 0 {
					list = &x.starts[2]
				}
				*list = append(*list, wordStart{s.letters[offset:], position})
			}
		}
	}
	for _, list := range x.starts {
		slices.SortFunc(list, func(a, b wordStart) int {
			return cmp.Or(cmp.Compare(a.letters, b.letters), cmp.Compare(a.position, b.position))
		})
	}
	return x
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

// Find yields the position of each name that matches, the best first: the whole handle, then a start of the name or the
// handle, and then starts of words. A text without letters or digits matches all names.
func (x *NameIndex) Find(typed string) iter.Seq[int] {
	words := foldedWords(typed)
	return func(yield func(int) bool) {
		found := make([]bool, len(x.spellings))
		yieldOnce := func(position int) bool {
			if found[position] {
				return true
			}
			found[position] = true
			return yield(position)
		}
		if position, ok := x.byHandle[FoldHandle(typed)]; ok && !yieldOnce(position) {
			return
		}
		for position := range withPrefix(x.starts[:2], strings.Join(words, "")) {
			if !yieldOnce(position) {
				return
			}
		}
		if len(words) == 0 {
			return
		}
		longest := slices.MaxFunc(words, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		for position := range withPrefix(x.starts[:], longest) {
			lacks := func(word string) bool { return !x.hasWordStartingWith(position, word) }
			if !slices.ContainsFunc(words, lacks) && !yieldOnce(position) {
				return
			}
		}
	}
}

// withPrefix yields the positions of the entries that start with a prefix, list by list.
func withPrefix(lists [][]wordStart, prefix string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, list := range lists {
			i, _ := slices.BinarySearchFunc(list, prefix, func(entry wordStart, prefix string) int {
				return cmp.Compare(entry.letters, prefix)
			})
			for ; i < len(list) && strings.HasPrefix(list[i].letters, prefix); i++ {
				if !yield(list[i].position) {
					return
				}
			}
		}
	}
}

func (x *NameIndex) hasWordStartingWith(position int, prefix string) bool {
	for _, s := range x.spellings[position] {
		for _, offset := range s.wordStarts {
			if strings.HasPrefix(s.letters[offset:], prefix) {
				return true
			}
		}
	}
	return false
}
