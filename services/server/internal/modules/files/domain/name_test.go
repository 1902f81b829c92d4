package domain_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

var cleanedNames = map[string]string{
	"report.pdf":                      "report.pdf",
	"a b+c;🙂.txt":                     "a b+c;🙂.txt",
	"invoice\u202efdp.exe":            "invoicefdp.exe",
	"../../x.pdf":                     "x.pdf",
	`a\b.txt`:                         "b.txt",
	" a\x00b\r\n\u200b\ufeff\u061c.c": "ab.c",
	"Mu\u0308ller.txt":                "M\u00fcller.txt",
	"Mu\u200b\u0308ller.txt":          "M\u00fcller.txt",
	"M\xfcller.txt":                   "M\ufffdller.txt",
	".gitignore":                      ".gitignore",
	"":                                "file",
	" \t":                             "file",
	".":                               "file",
	"..":                              "file",
	"folder/":                         "file",
	strings.Repeat("漢", 100) + ".txt": strings.Repeat("漢", 83) + ".txt",
	"a." + strings.Repeat("b", 300):   "a." + strings.Repeat("b", 253),

	"نامه\u200cها.txt":     "نامه\u200cها.txt",
	"PDF\u200cها.zip":      "PDF\u200cها.zip",
	"അവന്\u200d.txt":       "അവന്\u200d.txt",
	"👩🏽\u200d💻.png":        "👩🏽\u200d💻.png",
	"🏳\ufe0f\u200d🌈":       "🏳\ufe0f\u200d🌈",
	"a\u200db.e\u200cxe":   "ab.exe",
	"\u200cها\u200c\u200c": "ها\u200c",
	"👩\u200d.png":          "👩.png",

	strings.Repeat("a", 300) + ".tar.gz":       strings.Repeat("a", 248) + ".tar.gz",
	strings.Repeat("a", 300) + ".tar.gz.asc":   strings.Repeat("a", 244) + ".tar.gz.asc",
	strings.Repeat("a", 300) + ". The end.txt": strings.Repeat("a", 251) + ".txt",
	strings.Repeat("a", 243) + "👩\u200d💻.png":  strings.Repeat("a", 243) + "👩.png",
}

func TestCleanName(t *testing.T) {
	t.Parallel()
	for raw, want := range cleanedNames {
		require.Equal(t, want, domain.CleanName(raw, 255), "%q", raw)
	}
	require.Equal(t, "file", domain.CleanName("..漢漢", 4))
}

func FuzzCleanName(f *testing.F) {
	for raw := range cleanedNames {
		f.Add(raw, uint8(0))
		f.Add(raw, uint8(251))
	}
	hidden := regexp.MustCompile(
		`[\p{Cc}/\\\x{61c}\x{200b}\x{200e}\x{200f}\x{2028}-\x{202e}\x{2060}\x{2066}-\x{2069}\x{feff}]|` +
			`(^|[[:ascii:]])[\x{200c}\x{200d}]($|[[:ascii:]])`,
	)
	f.Fuzz(func(t *testing.T, raw string, room uint8) {
		limit := 4 + int(room)
		name := domain.CleanName(raw, limit)
		require.True(t, utf8.ValidString(name))
		require.NotRegexp(t, hidden, name)
		require.NotContains(t, []string{"", ".", ".."}, name)
		require.LessOrEqual(t, len(name), limit)
		require.Equal(t, name, domain.CleanName(name, limit))
	})
}

func TestDeniedTypes(t *testing.T) {
	t.Parallel()
	denied := []string{"application/x-zip-compressed", "application/x-made-up"}
	require.True(t, domain.DeniedType(denied, "application/zip"), "another name of the same type")
	require.True(t, domain.DeniedType(denied, "application/x-made-up"))
	require.False(t, domain.DeniedType(denied, "application/epub+zip"))
	require.False(t, domain.DeniedType(denied, ""))
	require.True(t, domain.DeniedName(denied, "Photos.ZIP"))
	require.False(t, domain.DeniedName([]string{"application/octet-stream"}, "Makefile"))
}
