package domain

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesMatchAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		handle, name, typed string
		matches             bool
	}{
		{"alex", "Alex Meier", "alex", true},
		{"alex", "Alex Meier", " @Alex ", true},
		{"alex", "Alex Meier", "", true},
		{"alex", "Alex Meier", "AL", true},
		{"am", "Alex Meier", "alex m", true},
		{"am", "Alex Meier", "alexm", true},
		{"am", "Alex Meier", "mei", true},
		{"am", "Alex Meier", "Meier, Alex", true},
		{"am", "Alex Meier", "eier", false},
		{"am", "Alex Meier", "alex x", false},
		{"alex.meier", "A.", "alex.m", true},
		{"alex.meier", "A.", "meier", true},
		{"sam", "Sam Müller-Groß", "mull", true},
		{"sam", "Sam Müller-Groß", "MÜLL", true},
		{"sam", "Sam Müller-Groß", "mu\u0308ll", true},
		{"sam", "Sam Müller-Groß", "muell", true},
		{"sam", "Sam Müller-Groß", "gross", true},
		{"sam", "Sam O’Brien", "obri", true},
		{"sam", "Sam O’Brien", "o'bri", true},
		{"sam", "Sam O’Brien", "brien", true},
		{"robin", "Robin Łødź", "lodz", true},
		{"robin", "İpek Işık", "ipek isik", true},
		{"robin", "Робин Ёлкин", "елк", true},
		{"robin", "山田太郎", "太郎", true},
		{"robin", "김민수", "민수", true},
		{"robin", "김민수", "기", true},
		{"robin", "🙂", "rob", true},
		{"robin", "🙂", "", true},
		{"robin", "🙂", "sam", false},
	} {
		found := slices.Collect(NewNameIndex([]Name{{c.handle, c.name}}).Find(c.typed))
		assert.Equal(t, c.matches, len(found) == 1, "%q in %q", c.typed, c.name)
	}
}

func TestBetterMatchesComeFirstAndEachOnlyOnce(t *testing.T) {
	index := NewNameIndex([]Name{
		{"rs", "Robin Sam"}, {"sam.r", "Robin"}, {"s2", "Samuel Sam"},
		{"s1", "Sam Example"}, {"sam", "Zoe"}, {"a", "Alex"},
	})
	for typed, want := range map[string][]int{"sam": {4, 3, 2, 1, 0}, "sam robin": {1, 0}, "": {5, 1, 0, 3, 2, 4}} {
		assert.Equal(t, want, slices.Collect(index.Find(typed)), typed)
	}
}
