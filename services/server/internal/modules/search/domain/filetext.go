package domain

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// markBytes is the distance of the marks in a text. A snippet reads twice that, which leaves room for any phrase.
const markBytes = 2 << 10

// FileText is the text of one attachment.
type FileText struct {
	FileID ids.ID
	Text   string
}

// FileDocument is a message together with the texts of its files, as it is stored for search.
type FileDocument struct {
	// Words has the form of a Document.
	Words string
	// Keys narrow a search: a document that holds a query has all of its fine or all of its coarse FileKeys.
	Keys []int32
	// Marks lead from a place in Words back to the file, in ascending order.
	Marks []Mark
}

// Mark ties a place in the words to the same place in the text of a file. Both count code points from zero.
type Mark struct {
	Words  int    `json:"w"`
	FileID ids.ID `json:"f"`
	Text   int    `json:"t"`
}

// NewFileDocument returns the document of a message with its own texts and those of its files.
// Of those it takes maxBytes in all.
func NewFileDocument(own []string, files []FileText, maxBytes int) FileDocument {
	var marks []Mark
	var words strings.Builder
	words.WriteString(strings.TrimSuffix(Document(own), " "))
	written := utf8.RuneCountInString(words.String())
	write := func(word string) {
		words.WriteByte(' ')
		words.WriteString(word)
		written += 1 + utf8.RuneCountInString(word)
	}
	share := fairShare(files, maxBytes)
	for _, file := range files {
		text := file.Text[:min(len(file.Text), share)]
		write(border)
		mark, markedAt := Mark{Words: written, FileID: file.FileID}, 0
		marks = append(marks, mark)
		for _, w := range split(text) {
			if w.start-markedAt >= markBytes {
				mark.Words, mark.Text = written, mark.Text+utf8.RuneCountInString(text[markedAt:w.start])
				marks, markedAt = append(marks, mark), w.start
			}
			write(w.text)
		}
	}
	words.WriteByte(' ')
	return FileDocument{Words: words.String(), Keys: documentKeys(words.String()), Marks: marks}
}

// fairShare returns the length to which the longest texts are cut so that all of them fit into maxBytes.
func fairShare(files []FileText, maxBytes int) int {
	byLength := slices.SortedFunc(slices.Values(files), func(a, b FileText) int { return len(a.Text) - len(b.Text) })
	for i, file := range byLength {
		if share := maxBytes / (len(files) - i); len(file.Text) > share {
			return share
		}
		maxBytes -= len(file.Text)
	}
	return math.MaxInt
}

// Part is a stretch of the text of a file, in code points.
type Part struct {
	FileID        ids.ID
	Start, Length int
}

// PartAt returns the stretch of text that holds the word at that place in the words, with room for a snippet around
// it. For a place before the first mark, it is empty.
func PartAt(marks []Mark, place int) Part {
	after, _ := slices.BinarySearchFunc(marks, place+1, func(m Mark, place int) int { return m.Words - place })
	if after == 0 {
		return Part{}
	}
	mark := marks[after-1]
	start := max(mark.Text-2*snippetLead, 0)
	return Part{FileID: mark.FileID, Start: start, Length: mark.Text - start + 2*markBytes}
}

// LongestLacking returns the longest term that the texts do not hold, or an empty query if they hold all. Of the
// terms that only a file can hold, that one is most likely to be what the person is after.
func (q Query) LongestLacking(texts []string) (longest Query) {
	document := Document(texts)
	for _, t := range q {
		if term := (Query{t}); !strings.Contains(document, term.Needle()) &&
			len(term.Needle()) > len(longest.Needle()) {
			longest = term
		}
	}
	return longest
}

// Needle returns what a document contains if it holds the first term, or "" if there is none.
func (q Query) Needle() string {
	if len(q) == 0 {
		return ""
	}
	return strings.Trim(q[0].pattern(), "%")
}
