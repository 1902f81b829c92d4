package markdown_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/markdown"
)

func htmlOf(content string) string {
	var out bytes.Buffer
	markdown.WriteHTML(&out, content, []string{"sam_b"})
	return strings.NewReplacer("\n", "", ` rel="noreferrer"`, "", "<p>", "", "</p>", "").Replace(out.String())
}

func TestHTMLShowsWhatTheBrowserClientShows(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"a\n**b** ~~c~~":                         "a<br><strong>b</strong> <del>c</del>",
		"<script>alert(1)</script>":              "&lt;script&gt;alert(1)&lt;/script&gt;",
		"2**8 or 2**9":                           "2**8 or 2**9",
		"+":                                      "+",
		"@Sam_b, @robin, `@sam_b`":               `<span class="mention">@Sam_b</span>, @robin, <code>@sam_b</code>`,
		"handlers[0](event)":                     "handlers[0](event)",
		"[a](javascript:alert(1))":               "[a](javascript:alert(1))",
		"[a](//example.com/b) [c](/etc)":         "[a](//example.com/b) [c](/etc)",
		"<file:///etc> ftp://example.com":        "&lt;file:///etc&gt; ftp://example.com",
		`[a](https://example.com/"b)`:            `<a href="https://example.com/%22b">a</a>`,
		"![a](https://example.com/a.png)":        `<a href="https://example.com/a.png">a</a>`,
		"![](https://example.com)":               `<a href="https://example.com">https://example.com</a>`,
		"see https://example.com.":               `see <a href="https://example.com">https://example.com</a>.`,
		"alex@example.com":                       `<a href="mailto:alex@example.com">alex@example.com</a>`,
		"[www.example.org](https://example.com)": `www.example.org (<a href="https://example.com">https://example.com</a>)`,
		"[todo]: ship-it":                        "[todo]: ship-it",
		"[a][1]\n\n[1]: https://example.com":     `<a href="https://example.com">a</a>`,
		"- [x] a":                                "<ul><li>☑ a</li></ul>",
		"```go\n<a>\n```":                        "<pre><code>&lt;a&gt;</code></pre>",
		"```my words\n```":                       "<pre><code>my words</code></pre>",
		"| a |\n|---|\n| b | c |":                "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b | c</td></tr></tbody></table>",
	} {
		assert.Equal(t, want, htmlOf(content), content)
	}
}

func TestHTMLOfCraftedTextStaysSmall(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		strings.Repeat("[a](", 8000), strings.Repeat(">", 32000) + "a",
		strings.Repeat("|a", 4000) + "\n" + strings.Repeat("|-", 4000) + strings.Repeat("\nb", 8000),
	} {
		assert.Less(t, len(htmlOf(content)), 6*len(content))
	}
}
