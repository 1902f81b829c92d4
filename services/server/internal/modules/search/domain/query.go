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

// Patterns returns the LIKE patterns that a document must all match, sorted and without repeats.
func (q Query) Patterns() []string {
	patterns := make([]string, len(q))
	for i, t := range q {
		patterns[i] = t.pattern()
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// pattern needs no escaping, because words hold only letters, digits and marks.
func (t term) pattern() string {
	if t.prefix {
		return "% " + t.words[0] + "%"
	}
	return "% " + strings.Join(t.words, " ") + " %"
}

// Phrases returns the terms of several words, as they would stand in a document.
func (q Query) Phrases() (phrases []string) {
	for _, t := range q {
		if len(t.words) > 1 {
			phrases = append(phrases, strings.Join(t.words, " "))
		}
	}
	return phrases
}

// Words are terms of one word each. The index knows only these, and nothing of their order.
type Words []term

// Words returns the distinct words of the query. A document that holds the query holds them all.
func (q Query) Words() (words Words) {
	for _, t := range q {
		for _, w := range t.words {
			words = append(words, term{words: []string{w}, prefix: t.prefix})
		}
	}
	slices.SortFunc(words, func(a, b term) int { return strings.Compare(a.pattern(), b.pattern()) })
	return slices.CompactFunc(words, func(a, b term) bool { return a.pattern() == b.pattern() })
}

// Patterns returns the LIKE pattern of each word, in the order of the words.
func (w Words) Patterns() []string { return Query(w).Patterns() }

// Rarest leaves out the words that are far more common than the rarest, given how many documents
// of a sample hold each. Reading their long lists in the index would cost more than it saves.
func (w Words) Rarest(counts []int64) (rarest Words) {
	const farMore = 4
	limit := farMore * max(slices.Min(counts), 1)
	for i, word := range w {
		if counts[i] <= limit {
			rarest = append(rarest, word)
		}
	}
	return rarest
}

// Keys returns the tsquery that asks the index for all the words.
func (w Words) Keys() string {
	keys := make([]string, len(w))
	for i, t := range w {
		if keys[i] = "'" + t.words[0] + "'"; t.prefix {
			keys[i] += ":*"
		}
	}
	return strings.Join(keys, " & ")
}

// starts reports whether words begin with the term.
func (t term) starts(words []word) bool {
	if t.prefix {
		return strings.HasPrefix(words[0].text, t.words[0])
	}
	return len(words) >= len(t.words) &&
		slices.EqualFunc(words[:len(t.words)], t.words, func(w word, text string) bool { return w.text == text })
}
