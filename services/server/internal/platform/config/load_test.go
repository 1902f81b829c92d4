package config_test

import (
	"bytes"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
)

const home = "HOME=/people/alex"

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bothy.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(t *testing.T, content string, environ ...string) config.Config {
	t.Helper()
	cfg, err := config.Load(writeFile(t, content), append(environ, home))
	require.NoError(t, err)
	return cfg
}

func TestLoadWithoutFile(t *testing.T) {
	t.Parallel()
	cfg, err := config.Load("", []string{"BOTHY_DATA_DIR=/srv/bothy/"})
	require.NoError(t, err)
	want := config.Default()
	want.DataDir, want.File.FS.Root = "/srv/bothy", "/srv/bothy/files"
	require.Equal(t, want, cfg)
	require.Equal(t, config.Rate{PerSecond: 5, Burst: 30}, cfg.RateLimit.Anonymous)
	require.EqualValues(t, 100<<20, cfg.File.MaxUploadBytes)
}

func TestEnvironmentWinsOverFile(t *testing.T) {
	t.Parallel()
	cfg := load(
		t,
		"log: {level: debug, format: json}\nfile.scan.mode: off\nmetrics.listen: :9090\nratelimit.send.burst: 7",
		"BOTHY_LOG__LEVEL=WARN",
		"BOTHY_FILE__SCAN__MODE=",
		"BOTHY_METRICS__LISTEN=",
	)
	require.Equal(t, config.Log{Level: "warn", Format: "json"}, cfg.Log)
	require.Equal(t, config.ScanRequired, cfg.File.Scan.Mode, "an empty variable selects the default")
	require.Empty(t, cfg.Metrics.Listen)
	require.Equal(t, config.Rate{PerSecond: 30, Burst: 7}, cfg.RateLimit.Send)
}

func TestOtherVariablesAreIgnored(t *testing.T) {
	t.Parallel()
	require.Equal(t, load(t, ""), load(t, "", "BOTHY_URL=x", "BOTHY_TOKEN=x", "BOTHY_CONFIG=x",
		"BOTHY_TEST_DATABASE_URL=x", "BOTHY_TEST_A__B=x", "BOTHY_SERVICE_HOST=x", "OTHER__THING=x"))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"nested":       "file:\n  scan:\n    mode: off\n",
		"dotted":       "file.scan.mode: off",
		"mixed":        "file:\n  scan.mode: \"off\"\nfile.scan:\n  timeout: 2m\n",
		"BOM and CRLF": "\ufeff# Bothy\r\nfile:\r\n  scan:\r\n    mode: off\r\n",
		"UTF-16":       "\xff\xfe" + string(bytes.Join(bytes.Split([]byte("file.scan.mode: off"), nil), []byte{0})) + "\x00",
		"markers":      "---\nfile.scan.mode: off\n---\n",
		"JSON":         `{"file": {"scan": {"mode": "off"}}}`,
	} {
		require.Equal(t, config.ScanOff, load(t, content).File.Scan.Mode, name)
	}
	defaults, err := config.Load("", []string{home})
	require.NoError(t, err)
	for _, content := range []string{"", "\ufeff", "\r\n", "# nothing\n", "---\n", "http:\n  # listen: :80\n", "http.listen:\n"} {
		require.Equal(t, defaults, load(t, content), "%q", content)
	}
}

const everySyntax = `
http:
  listen: "[::1]:80"
  public_url: HTTPS://Chat.example.com:8443/
  trusted_proxies: [10.1.2.3/8, 192.0.2.1, "::1", "::ffff:192.0.2.2"]
  max_body_bytes: 1.5 MiB
  idle_timeout: 1h0m30s
  request_timeout: 1h30m
ratelimit:
  enabled: no
  write: &slow {per_second: 0.5, burst: 2}
  send: *slow
file:
  max_upload_bytes: 1000001
  denied_mime_types: Application/ZIP, text/html,
  scan: {mode: off, clamd_address: "tcp://clamd.example.com:3310"}
data_dir: "/srv/a: b #c"
`

func TestValueSyntax(t *testing.T) {
	t.Parallel()
	cfg := load(t, everySyntax)
	require.Equal(t, "https://chat.example.com:8443", cfg.HTTP.PublicURL)
	require.Equal(t, []netip.Prefix{
		netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32"),
		netip.MustParsePrefix("::1/128"), netip.MustParsePrefix("192.0.2.2/32"),
	}, cfg.HTTP.TrustedProxies)
	require.EqualValues(t, 3<<19, cfg.HTTP.MaxBodyBytes)
	require.Equal(t, 90*time.Minute, cfg.HTTP.RequestTimeout)
	require.False(t, cfg.RateLimit.Enabled)
	require.Equal(t, config.Rate{PerSecond: 0.5, Burst: 2}, cfg.RateLimit.Send)
	require.Equal(t, []string{"application/zip", "text/html"}, cfg.File.DeniedMIMETypes)
}

func TestPathsBecomeAbsolute(t *testing.T) {
	t.Parallel()
	path := writeFile(t, "data_dir: data\nfile.scan.signature_dir: ~/signatures\n")
	cfg, err := config.Load(path, []string{home, "BOTHY_DATABASE__BIN_DIR=pg/bin"})
	require.NoError(t, err)
	workDir, err := os.Getwd()
	require.NoError(t, err)
	require.Equal(t, filepath.Join(filepath.Dir(path), "data"), cfg.DataDir)
	require.Equal(t, filepath.Join(cfg.DataDir, "files"), cfg.File.FS.Root)
	require.Equal(t, "/people/alex/signatures", cfg.File.Scan.SignatureDir)
	require.Equal(t, filepath.Join(workDir, "pg", "bin"), cfg.Database.BinDir)
}

func TestPrintLoadsAgain(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", everySyntax} {
		cfg := load(t, content)
		var out bytes.Buffer
		require.NoError(t, cfg.Print(&out))
		require.Contains(t, out.String(), "\n  upload_part_bytes: 8MiB\n  upload_session_ttl: 24h\n")
		require.Equal(t, cfg, load(t, out.String()))
	}
}

func TestPrintMasksSecrets(t *testing.T) {
	t.Parallel()
	cfg := load(t, "", "BOTHY_DATABASE__URL=host=db.example.com password=canary")
	require.Equal(t, "host=db.example.com password=canary", cfg.Database.URL)
	var out bytes.Buffer
	require.NoError(t, cfg.Print(&out))
	require.NotContains(t, out.String(), "canary")
	require.NotEmpty(t, load(t, out.String()).Database.URL, "must not turn into the private database")
}
