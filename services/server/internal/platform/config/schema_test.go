package config

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestConfigSchemaBuilds pins the names and defaults that operators rely on, and
// catches a field whose tags are incomplete or do not parse.
func TestConfigSchemaBuilds(t *testing.T) {
	t.Parallel()
	defaults, variables := map[string]string{}, map[string]bool{}
	for _, k := range schema {
		require.Regexp(t, `^[a-z0-9]+([._][a-z0-9]+)*$`, k.name)
		require.False(t, variables[letters(k.envName())], "%s clashes with another key", k.name)
		variables[letters(k.envName())] = true
		require.True(t, strings.HasSuffix(k.doc, "."), "%s needs a description", k.name)
		require.Zero(t, strings.Count(k.doc, "'")%2, "%s: single quotes mark code", k.name)
		require.NotNil(t, k.syntax().parse, "%s has an unknown type or format", k.name)
		for _, tag := range []string{"min", "max"} {
			if bound := k.tag.Get(tag); bound != "" {
				_, err := k.parse(bound)
				require.NoError(t, err, "%s of %s", tag, k.name)
				require.NotEmpty(t, k.defaultText, "%s has bounds and needs a default", k.name)
			}
		}
		defaults[k.name] = k.defaultText
	}
	require.NotPanics(t, func() { Default() })
	require.Subset(t, defaults, map[string]string{
		"data_dir":                       "",
		"log.level":                      "info",
		"log.format":                     "text",
		"metrics.listen":                 "",
		"http.listen":                    "127.0.0.1:8080",
		"http.public_url":                "",
		"http.trusted_proxies":           "",
		"http.max_body_bytes":            "2MiB",
		"http.transfer_timeout":          "10m",
		"http.unavailable_retry_after":   "5s",
		"database.url":                   "",
		"database.tx_retry_max":          "2",
		"ratelimit.enabled":              "true",
		"ratelimit.send.per_second":      "30",
		"ratelimit.anonymous.burst":      "30",
		"message.max_content_bytes":      "256KiB",
		"message.max_attachments":        "10",
		"message.max_mentions":           "50",
		"sync.event_payload_max_bytes":   "64KiB",
		"sync.idempotency_key_ttl":       "24h",
		"file.max_upload_bytes":          "100MiB",
		"file.upload_part_bytes":         "8MiB",
		"file.upload_session_ttl":        "24h",
		"file.upload_max_open_sessions":  "20",
		"file.quota_bytes_per_principal": "0",
		"file.name_max_bytes":            "255",
		"file.denied_mime_types":         "",
		"file.invocation_hold_max":       "120s",
		"file.storage.driver":            "fs",
		"file.fs.root":                   "",
		"file.fs.min_free_bytes":         "2GiB",
		"file.scan.mode":                 "required",
		"file.scan.clamd_address":        "",
		"file.scan.signature_dir":        "",
		"file.scan.timeout":              "120s",
		"run.queued_max_age":             "48h",
		"run.redeliver_after":            "30s",
		"run.context_max_bytes":          "256KiB",
	})
	for _, check := range crossChecks {
		require.Contains(t, defaults, check.first)
		require.Contains(t, defaults, check.second)
	}
}

func TestReferenceListsEveryKey(t *testing.T) {
	t.Parallel()
	var page bytes.Buffer
	require.NoError(t, WriteReference(&page))
	for _, k := range schema {
		require.Contains(t, page.String(), "\n| `"+k.name+"` | ")
	}
	require.Contains(t, page.String(), "| `database.max_connections` | count, 4 to 10000 | `20` | ")
}

func TestDefaultDataDir(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		uid                   int
		goos, home, xdg, want string
	}{
		{0, "linux", "/root", "/xdg", "/var/lib/bothy"},
		{1000, "linux", "/people/alex", "", "/people/alex/.local/share/bothy"},
		{1000, "linux", "/people/alex", "/xdg", "/xdg/bothy"},
		{1000, "linux", "/people/alex", "relative", "/people/alex/.local/share/bothy"},
		{501, "darwin", "/people/alex", "", "/people/alex/Library/Application Support/bothy"},
		{1000, "linux", "", "", ""},
	} {
		l := loader{env: map[string]string{"HOME": tc.home, "XDG_DATA_HOME": tc.xdg}}
		l.fillFolders(tc.uid, tc.goos)
		require.Equal(t, tc.want, l.cfg.DataDir)
		require.Equal(t, tc.want == "", len(l.problems) == 1)
	}
}
