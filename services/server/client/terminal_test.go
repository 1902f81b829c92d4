package client

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPlainTextIsValidAndDoesNotDependOnItsPieces(f *testing.F) {
	for _, text := range []string{
		"a\tü\r\n\uFFFD🙂\x7f\x18", "\x1b[31mred\x1b[m\x0f", "\x1b]0;✓\aok", "\x1b_✓\x1b\\ok", "\x1b[ü", "\x1b\x1b", "\x1bP✓\nok",
		"\x9b\xff\x00", "\u009b1m", "\x1bXü✓", "\x1b[?1?ü",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = Clean(text)
		plain := Plain(text)
		require.Equal(t, Clean(plain), plain)
		require.False(t, strings.ContainsAny(plain, terminalControls))
		require.Equal(t, strings.Count(text, "\n"), strings.Count(plain, "\n"))
		if !strings.ContainsAny(text, terminalControls) {
			require.Equal(t, text, plain)
		}
		filter, joined := newTerminalFilter(), ""
		for _, r := range text {
			joined += filter.plain(string(r))
		}
		require.Equal(t, plain, joined)
	})
}
