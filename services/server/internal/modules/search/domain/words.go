// Package domain turns texts and queries into words. It does so in Go, so that
// results depend on neither the extensions nor the locale of the database.
package domain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/bothy/services/server/internal/kernel/fold"
)

const (
	// wordMaxBytes keeps a word far below the largest key of a PostgreSQL index.
	// Texts and queries are cut alike, so a longer word is still found.
	wordMaxBytes = 256
	// gap stands between two characters of an unspaced script that did not
	// touch, so that they are not taken for one word.
	gap = "."
	// border stands between a message's text and each name, transcript or text of a file. No query holds it.
	border = "|"
)

// word is a folded word, or one character of a script that is written without spaces.
type word struct {
	text string
	// start and end are its place in the original, in bytes.
	start, end int
	unspaced   bool
}

// splitter collects the words of one text.
type splitter struct {
	words []word
	// open is the word that is being read, and letters its text so far.
	open    word
	letters []byte
}

func split(text string) []word {
	const usualWordBytes = 6
	s := splitter{words: make([]word, 0, len(text)/usualWordBytes)}
	for start := 0; start < len(text); {
		original, size := utf8.DecodeRuneInString(text[start:])
		if original < utf8.RuneSelf {
			s.add(unicode.ToLower(original), start, start+size)
		} else {
			for _, r := range fold.Rune(original) {
				s.add(r, start, start+size)
			}
		}
		start += size
	}
	s.finish()
	return s.words
}

func (s *splitter) add(r rune, start, end int) {
	mark, inWord := unicode.IsMark(r), len(s.letters) > 0
	if !unicode.IsLetter(r) && !unicode.IsNumber(r) && (!mark || !inWord) {
		s.finish()
		return
	}
	unspaced := fold.IsUnspaced(r)
	if !mark && (!inWord || unspaced || s.open.unspaced) {
		s.finish()
		if !inWord && unspaced && s.open.unspaced {
			s.words = append(s.words, word{text: gap, start: s.open.end, end: start})
		}
		s.open = word{start: start, unspaced: unspaced}
	}
	s.open.end = end
	if len(s.letters) < wordMaxBytes && (!mark || !fold.IsAccent(r)) {
		s.letters = utf8.AppendRune(s.letters, r)
	}
}

func (s *splitter) finish() {
	if len(s.letters) > 0 {
		s.open.text = norm.NFC.String(string(s.letters))
		s.words, s.letters = append(s.words, s.open), s.letters[:0]
	}
}

// Document returns the words of a message's texts as they are
// stored, or "" if there are none.
func Document(texts []string) string {
	var document strings.Builder
	for _, text := range texts {
		for i, w := range split(text) {
			if i == 0 && document.Len() > 0 {
				document.WriteString(" " + border)
			}
			document.WriteByte(' ')
			document.WriteString(w.text)
		}
	}
	if document.Len() == 0 {
		return ""
	}
	return document.String() + " "
}
