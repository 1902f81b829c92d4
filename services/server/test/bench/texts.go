package main

import (
	"math/rand/v2"
	"sync"
)

const (
	// textBytes is the same for all texts, so that a prebuilt request fits each.
	textBytes = 100
	// commonWord starts every tenth text. No made-up word holds a c.
	commonWord = "invoice"
)

// seeded returns numbers that are the same on every call, so that two benchmarks do the same work.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) } //nolint:gosec // They must repeat.

// texts are messages of made-up words, a few of them frequent and most rare as
// in a language. One repeated sentence would make the search index look cheap.
var texts = sync.OnceValue(func() []string {
	const count, vocabulary = 1 << 16, 50_000
	const consonants, vowels = "bdfghklmnprstvwz", "aeiou"
	ranks := rand.NewZipf(seeded(), 1.1, 2, vocabulary)
	all := make([]string, count)
	for i := range all {
		var text []byte
		if i%10 == 0 {
			text = append(text, commonWord+" "...)
		}
		for len(text) < textBytes {
			const syllables = uint64(len(consonants) * len(vowels))
			for rank := ranks.Uint64() + syllables; rank > 0; rank /= syllables {
				text = append(text, consonants[rank%syllables/uint64(len(vowels))], vowels[rank%uint64(len(vowels))])
			}
			text = append(text, ' ')
		}
		all[i] = string(text[:textBytes-1]) + "."
	}
	return all
})
