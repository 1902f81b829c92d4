package clients_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestATokenIsReadAsPeopleSaveIt(t *testing.T) {
	s := newStage(t)
	alex, token := s.Bothy(s.Alex), s.Alex.Token
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(token + "\r\n")
		require.NoError(t, err)
		return encoded
	}
	fromFile := func(content string) []string {
		return []string{"send", "--token-file", writeFile(t, t.TempDir(), "token", content), "--to", "Allgemein", "hi"}
	}

	for _, quoted := range []string{`"` + token + `"`, "'" + token + "' ", "“" + token + "”", token + "\u00a0\u200b"} {
		result := alex.With("BOTHY_TOKEN="+quoted, `BOTHY_URL="`+s.Proxy+`"`).Run("send", "--to", "Allgemein", "hi")
		assert.Zero(t, result.Code, result.Stderr)
	}
	for _, content := range []string{
		utf16(unicode.LittleEndian, unicode.UseBOM), utf16(unicode.BigEndian, unicode.UseBOM), `"` + token + "\" \r\n",
	} {
		result := alex.Run(fromFile(content)...)
		assert.Zero(t, result.Code, result.Stderr)
	}
	for content, says := range map[string]string{
		utf16(unicode.LittleEndian, unicode.IgnoreBOM): "save it as UTF-8",
		"BOTHY_TOKEN=" + token:                         "starts with bothy_",
		token + "\n" + token:                           "one word",
		"\n":                                           "is empty",
	} {
		result := alex.Run(fromFile(content)...)
		assert.Equal(t, 2, result.Code)
		assert.Contains(t, result.Stderr, says)
		assert.NotContains(t, result.Stderr, token)
	}
}

func TestAChannelIsFoundAsPeopleTypeIt(t *testing.T) {
	s := newStage(t)

	for _, to := range []string{
		"Support / Allgemein", "support /#allgemein", "Support\u00a0/\u00a0Allgemein", "# Allgemein",
	} {
		result := s.Bothy(s.Alex).Run("send", "--to", to, "hi")
		assert.Zero(t, result.Code, result.Stderr)
	}
}
