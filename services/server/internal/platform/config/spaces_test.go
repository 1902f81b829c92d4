package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/bothy/services/server/internal/platform/config"
)

func TestASpaceThatIsNoneIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
		NewEncoder().
		String("log:\r\n\u00a0 level: warn")
	require.NoError(t, err)
	for content, want := range map[string]string{
		"log:\n\u00a0\u00a0level: warn":             ":2: has the character U+00A0 (no-break space)",
		"log:\n  level:\u00a0warn":                  ":2: has the character U+00A0",
		"log.level:\u00a0warn\nlog.format: text":    ":1: has the character U+00A0",
		"# Limits\nhttp.max_body_bytes: 4\u202fMiB": ":2: has the character U+202F (narrow no-break space)",
		"\u200blog.level: warn":                     ":1: has the character U+200B (zero width space)",
		"file.s3.bucket: canary\u00a0# from Robin":  ":1: has the character U+00A0",
		inUTF16: ":2: has the character U+00A0",
	} {
		all := strings.Join(problems(t, content), "\n")
		assert.Contains(t, all, want, content)
		assert.NotContains(t, all, "canary")
	}
	assert.Contains(t, strings.Join(problems(t, "", "BOTHY_HTTP__MAX_BODY_BYTES=4\u00a0MiB"), "\n"), "U+00A0")
}

func TestANoBreakSpaceInACommentOrInsideATextIsKept(t *testing.T) {
	t.Parallel()
	const content = "\ufeff# 4\u00a0MiB\nfile.s3.secret_key: a\u00a0b\n"

	cfg, err := config.Load(writeFile(t, content), []string{home})

	require.NoError(t, err)
	assert.Equal(t, "a\u00a0b", cfg.File.S3.SecretKey)
	requireProblem(t, "log.level must be", "\ufeff# 4\u00a0MiB\nlog.level: loud")
}
