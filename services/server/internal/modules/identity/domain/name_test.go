package domain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesMatchAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		handle, name, typed string
		want                Match
	}{
		{"alex", "Alex Meier", "alex", MatchHandle},
		{"alex", "Alex Meier", " @Alex ", MatchHandle},
		{"alex", "Alex Meier", "", MatchStart},
		{"alex", "Alex Meier", "AL", MatchStart},
		{"am", "Alex Meier", "alex m", MatchStart},
		{"am", "Alex Meier", "alexm", MatchStart},
		{"am", "Alex Meier", "mei", MatchWords},
		{"am", "Alex Meier", "Meier, Alex", MatchWords},
		{"am", "Alex Meier", "eier", NoMatch},
		{"am", "Alex Meier", "alex x", NoMatch},
		{"alex.meier", "A.", "alex.m", MatchStart},
		{"alex.meier", "A.", "meier", MatchWords},
		{"sam", "Sam Müller-Groß", "mull", MatchWords},
		{"sam", "Sam Müller-Groß", "MÜLL", MatchWords},
		{"sam", "Sam Müller-Groß", "mu\u0308ll", MatchWords},
		{"sam", "Sam Müller-Groß", "muell", MatchWords},
		{"sam", "Sam Müller-Groß", "gross", MatchWords},
		{"sam", "Sam O’Brien", "obri", MatchWords},
		{"sam", "Sam O’Brien", "o'bri", MatchWords},
		{"sam", "Sam O’Brien", "brien", MatchWords},
		{"robin", "Robin Łødź", "lodz", MatchWords},
		{"robin", "İpek Işık", "ipek isik", MatchStart},
		{"robin", "Робин Ёлкин", "елк", MatchWords},
		{"robin", "山田太郎", "太郎", MatchWords},
		{"robin", "김민수", "민수", MatchWords},
		{"robin", "김민수", "기", MatchStart},
		{"robin", "🙂", "rob", MatchStart},
		{"robin", "🙂", "sam", NoMatch},
	} {
		assert.Equal(t, c.want, NewNameQuery(c.typed).Match(NewName(c.handle, c.name)), "%q in %q", c.typed, c.name)
	}
}
