package domain

import (
	"slices"
	"strings"
)

// Query is what a message must hold: every one of the terms.
type Query []term

// term is words that follow one another.
type term struct {
	words []string
	// prefix lets a single word match the start of a longer one.
	prefix bool
}

// Keyboards and phones replace the plain double quote with these.
var quotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "＂", `"`, "「", `"`, "」", `"`)

// Parse reads a query. Any text is one: an open quote runs to the end, and a
// text without words gives an empty query.
func Parse(text string) (query Query) {
	for i, part := range strings.Split(quotes.Replace(text), `"`) {
		quoted := i%2 == 1
		var before word
		for n, w := range split(part) {
			switch {
			case n > 0 && quoted, before.unspaced && w.unspaced:
				last := &query[len(query)-1]
				last.words = append(last.words, w.text)
			case w.text != gap:
				query = append(query, term{words: []string{w.text}, prefix: !quoted && !w.unspaced})
			}
			before = w
		}
	}
	return query
}

// Patterns returns the LIKE patterns that a document must all match. Words
// hold only letters, digits and marks, so nothing needs escaping.
func (q Query) Patterns() []string {
	patterns := make([]string, len(q))
	for i, t := range q {
		end := " %"
		if t.prefix {
			end = "%"
		}
		patterns[i] = "% " + strings.Join(t.words, " ") + end
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// Keys returns a tsquery that every document matches which matches Patterns.
// It knows nothing of order, and takes all documents that are too long for the index.
func (q Query) Keys() string {
	var keys []string
	for _, t := range q {
		for _, w := range t.words {
			if t.prefix {
				keys = append(keys, "'"+w+"':*")
			} else {
				keys = append(keys, "'"+w+"'")
			}
		}
	}
	slices.Sort(keys)
	return strings.Join(slices.Compact(keys), " & ") + " | '*'"
}

// starts reports whether words begin with the term.
func (t term) starts(words []word) bool {
	if t.prefix {
		return strings.HasPrefix(words[0].text, t.words[0])
	}
	return len(words) >= len(t.words) &&
		slices.EqualFunc(words[:len(t.words)], t.words, func(w word, text string) bool { return w.text == text })
}
