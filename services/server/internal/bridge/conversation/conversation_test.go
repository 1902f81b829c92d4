package conversation

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzNamesAreSafeAndDistinct(f *testing.F) {
	for _, name := range []string{"", ".", "..", "../a", `..\a`, "-rf", "a b;$(c)", "OUT", "e\u0301.txt", "\xff", strings.Repeat("ü", 300) + ".txt", "a." + strings.Repeat("b", 300)} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		taken := map[string]bool{OutDir: true}
		first, second := distinct(safeName(name), taken), distinct(safeName(name), taken)
		require.False(t, strings.EqualFold(first, second) || strings.EqualFold(first, OutDir))
		for _, safe := range []string{first, second} {
			require.True(t, filepath.IsLocal(safe) && utf8.ValidString(safe) && len(safe) <= 255, safe)
			require.Regexp(t, `^[\pL\pN\pM_][\pL\pN\pM_.-]*$`, safe)
		}
	})
}

func TestQuoteMarksEveryKindOfLine(t *testing.T) {
	assert.Equal(t, "> a\n> b\n> c\n> \n> d\n> e\n", Quote("a\r\nb\rc\n\nd\u2028e"))
}
