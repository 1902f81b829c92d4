package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

func TestMentionScanner(t *testing.T) {
	for text, want := range map[string][]string{
		"@sam hello":                         {"sam"},
		"hello (@Lotse), and,@sam!":          {"lotse", "sam"},
		"ask @sam. Or @robin-, @a.b_c.":      {"a.b_c", "robin", "sam"},
		"@SAM @sam @Sam":                     {"sam"},
		"@lotse2":                            {"lotse2"},
		"@everyone":                          {"everyone"},
		"sam@lotse.example.com":              nil,
		"ü@sam 1@sam _@sam -@sam @@sam":      nil,
		"https://example.com/@sam":           nil,
		"@ sam @.sam":                        nil,
		"`@sam` and ``a ` @sam``":            nil,
		"`a\n@sam`":                          nil,
		"`a`@sam":                            {"sam"},
		"`a\n\n@sam`":                        {"sam"},
		"a ` @sam":                           {"sam"},
		"``a` @sam":                          {"sam"},
		"\\`@sam`":                           {"sam"},
		"`a\\` @sam`":                        {"sam"},
		"```go\n@sam\n```\n@robin":           {"robin"},
		"```\r\n@sam\r\n```\r\n@robin":       {"robin"},
		"~~~\n@sam":                          nil,
		"````\n```\n@sam\n````":              nil,
		"    @sam":                           nil,
		"\t@sam":                             nil,
		"text\n    @sam":                     {"sam"},
		"- a\n\n    @sam":                    {"sam"},
		"- a\n\n      @sam":                  nil,
		"> ```\n> @sam\n\n@robin":            {"robin"},
		"# `x` @sam\n@robin `y`\n===":        {"robin", "sam"},
		"<div>\n`@sam`\n</div> @robin":       {"robin"},
		"1. `x`\n   - @sam\n     - `@robin`": {"sam"},
	} {
		assert.Equal(t, want, domain.Mentions(text), "%q", text)
	}
}

// hostile are texts at the content limit that make Markdown parsers quadratic.
func hostile() map[string]string {
	const size = 256 << 10
	var runs strings.Builder
	for n := 1; runs.Len() < size; n++ {
		runs.WriteString(strings.Repeat("`", n) + "a")
	}
	return map[string]string{
		"prose":        strings.Repeat("some `code` and text\n", size/21),
		"quotes":       strings.Repeat(">", size),
		"lists":        strings.Repeat("- ", size/2) + "a",
		"blank lines":  strings.Repeat("- ", 100) + "a" + strings.Repeat("\n", size),
		"items":        strings.Repeat("- a\n", size/4),
		"backticks":    "a" + runs.String(),
		"escapedTicks": strings.Repeat("\\``", size/3),
		"brackets":     strings.Repeat("[a](", size/4),
	}
}

func TestMentionScanner_HostileMarkdown(t *testing.T) {
	for name, text := range hostile() {
		assert.Equal(t, []string{"sam"}, domain.Mentions(text+"\n\n@sam `@robin`"), name)
	}
}

func BenchmarkMentions(b *testing.B) {
	for name, text := range hostile() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				domain.Mentions(text + "\n\n@sam `@robin`")
			}
		})
	}
}

func FuzzMentions(f *testing.F) {
	f.Add("> - `@sam` @robin\r\n\t```\n\\`")
	f.Fuzz(func(t *testing.T, text string) {
		for _, handle := range domain.Mentions(text) {
			assert.Contains(t, strings.ToLower(text), "@"+handle)
		}
	})
}
