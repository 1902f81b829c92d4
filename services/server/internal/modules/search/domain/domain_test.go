package domain_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/search/domain"
)

func TestDocument(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Hello, **World**!":              " hello world ",
		"Müller Mu\u0308ller STRAßE":     " muller muller strasse ",
		"Łódź Søren İstanbul ΟΔΌΣ οδός":  " lodz soren istanbul οδοσ οδοσ ",
		"Ｂｏｔｈｙ２ ﬁle Bothy™":              " bothy2 file bothy ",
		"Donau\u00addampf a\u200bb":      " donaudampf a b ",
		"report_final-2.pdf 100% it's":   " report final 2 pdf 100 it s ",
		"晚上，海边 Go言語":                     " 晚 上 . 海 边 go 言 語 ",
		"ガス ｶﾞｽ カ\u3099ス":                " ガ ス . ガ ス . ガ ス ",
		"한국어 검색":                         " 한국어 검색 ",
		"שָׁלוֹם हिन्दी":                 " שלום हिन्दी ",
		"?! \u0301 🙂\ufe0f \\ ' : * & |": "",
	} {
		assert.Equal(t, want, domain.Document([]string{text}), text)
	}
	assert.Equal(t, " see | a txt | b txt ", domain.Document([]string{"see", "a.txt", "", "b.txt"}))
	assert.Len(t, domain.Document([]string{strings.Repeat("x", 100000)}), 258)
}

// The patterns and keys are built without escaping, which rests on this.
func TestNoCharacterBecomesSyntax(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for r := range rune(0x20000) {
		text.WriteString("a" + string(r) + " ")
	}
	for _, r := range domain.Document([]string{text.String()}) {
		if r != ' ' && r != '.' && !unicode.In(r, unicode.L, unicode.N, unicode.M) {
			t.Fatalf("a document holds %U", r)
		}
	}
}

func TestParse(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		`Foo bar foo`:        {"% bar%", "% foo%"},
		`"foo, bar" baz`:     {"% baz%", "% foo bar %"},
		`„foo bar“ "baz qux`: {"% baz qux %", "% foo bar %"},
		`上海 东边x`:             {"% x%", "% 上 海 %", "% 东 边 %"},
		`"晚上，海边"`:            {"% 晚 上 . 海 边 %"},
		`"" %_\`:             {},
	} {
		assert.Equal(t, want, domain.Parse(text).Patterns(), text)
	}
}

func TestTheIndexIsAskedForTheRarestWords(t *testing.T) {
	t.Parallel()
	query := domain.Parse(`c "b a b" c`)
	words := query.Words()
	assert.Equal(t, []string{"b a b"}, query.Phrases())
	assert.Equal(t, []string{"% a %", "% b %", "% c%"}, words.Patterns())
	assert.Equal(t, "'a' & 'b' & 'c':*", words.Keys())
	assert.Equal(t, "'b' & 'c':*", words.Rarest([]int64{5, 0, 4}).Keys())
	assert.Equal(t, "'a' & 'c':*", words.Rarest([]int64{50, 201, 200}).Keys())
}

func TestSnippet(t *testing.T) {
	t.Parallel()
	marked := func(query, text string) (string, []string) {
		snippet, matches := domain.Parse(query).Snippet(text)
		var parts []string
		for _, match := range matches {
			parts = append(parts, string([]rune(snippet)[match.Start:match.End]))
		}
		return snippet, parts
	}
	snippet, parts := marked(`mull "auf wieder" wieder`, "🙂 Herr Müller,\n\nauf  Wieder sehen")
	assert.Equal(t, "🙂 Herr Müller, auf Wieder sehen", snippet)
	assert.Equal(t, []string{"Müller", "auf Wieder"}, parts)

	snippet, parts = marked(
		"needle",
		strings.Repeat("häystack ", 500)+"Needle"+strings.Repeat(" häystack", 500)+" needle",
	)
	assert.Regexp(t, "^…häystack .* Needle .*…$", snippet)
	assert.Len(t, []rune(snippet), 202)
	assert.Equal(t, []string{"Needle"}, parts)

	snippet, parts = marked("上海", "我家在上海东边.txt")
	assert.Equal(t, "我家在上海东边.txt", snippet)
	assert.Equal(t, []string{"上海"}, parts)

	_, parts = marked("x", strings.Repeat("x", 1000))
	require.Len(t, parts, 1)
	assert.Len(t, parts[0], 200, "a match ends with the snippet")
}
