package clamd_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd/clamdtest"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

func private(t *testing.T, dataDir string, settings config.File) (*clamd.Daemon, *clamd.Scanner) {
	t.Helper()
	daemon, err := clamd.StartDaemon(t.Context(), dataDir, settings, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, daemon.Stop()) })
	return daemon, clamd.Private(daemon, settings.Scan, clock.System{})
}

func zipOf(t *testing.T, entries ...[]byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for i, content := range entries {
		entry, err := writer.Create(strconv.Itoa(i))
		require.NoError(t, err)
		_, err = entry.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

// With Debian's settings, clamd calls most of these clean.
func TestPrivateClamdPassesNothingUnseen(t *testing.T) {
	t.Parallel()
	const mebibyte = 1 << 20
	settings := config.Default().File
	settings.MaxUploadBytes, settings.Scan.SignatureDir = mebibyte, clamdtest.Signatures(t)
	daemon, scanner := private(t, supervisetest.Dir(t), settings)
	require.NoError(t, daemon.Wait(t.Context()))
	require.Empty(t, scanner.State(t.Context()).Problem)

	filler := func(size int, end ...byte) []byte { return append(bytes.Repeat([]byte{0x80}, size), end...) }
	for name, tc := range map[string]struct {
		content []byte
		want    domain.Finding
	}{
		"largest upload":                 {filler(mebibyte), domain.Clean},
		"archive within the limit":       {zipOf(t, filler(3*mebibyte)), domain.Clean},
		"malware at the end":             {filler(mebibyte-100, clamd.EICAR()...), domain.Infected},
		"at the end of a large entry":    {zipOf(t, filler(3*mebibyte, clamd.EICAR()...)), domain.Infected},
		"beside an encrypted archive":    {zipOf(t, clamd.EncryptedZip(), clamd.EICAR()), domain.Infected},
		"at the end of an entry too big": {zipOf(t, filler(5*mebibyte, clamd.EICAR()...)), domain.OverLimit},
		"entries that are too big":       {zipOf(t, filler(3*mebibyte), filler(3*mebibyte, clamd.EICAR()...)), domain.OverLimit},
		"stream too long":                {filler(8 * mebibyte), domain.OverLimit},
	} {
		verdict := scanOf(t, scanner, tc.content)
		assert.Equal(t, tc.want, verdict.Finding, "%s: %s", name, verdict.Detail)
	}
}

func TestPrivateClamdCountsFilesAndNesting(t *testing.T) {
	t.Parallel()
	// clamd scans equal entries once, and its own default ends at 10,000.
	entries := make([][]byte, 10_001)
	for i := range entries {
		entries[i] = fmt.Append(nil, "entry number ", i)
	}
	many, nested := zipOf(t, entries...), zipOf(t, zipOf(t, zipOf(t, zipOf(t, entries[0]))))
	defaults := config.Default().File
	defaults.Scan.SignatureDir = clamdtest.Signatures(t)
	strict := defaults
	strict.Scan.MaxFiles, strict.Scan.MaxRecursion = 100, 3
	for want, settings := range map[domain.Finding]config.File{domain.Clean: defaults, domain.OverLimit: strict} {
		daemon, scanner := private(t, supervisetest.Dir(t), settings)
		require.NoError(t, daemon.Wait(t.Context()))
		require.Empty(t, scanner.State(t.Context()).Problem)
		require.Equal(t, want, scanOf(t, scanner, many).Finding)
		require.Equal(t, want, scanOf(t, scanner, nested).Finding)
	}
}

func TestPrivateClamdPicksUpSignatures(t *testing.T) {
	t.Parallel()
	const patience, poll = 30 * time.Second, 20 * time.Millisecond
	base := supervisetest.Dir(t)
	settings := config.Default().File
	settings.Scan.SignatureDir, settings.Scan.ReloadInterval = filepath.Join(base, "new # signatures"), time.Second
	// Too long for the path of a socket.
	_, scanner := private(t, filepath.Join(base, strings.Repeat("data folder ", 10)), settings)
	require.Contains(t, scanner.State(t.Context()).Problem, "freshclam")

	require.NoError(t, clamd.WriteTestSignatures(settings.Scan.SignatureDir))
	require.Eventually(t, func() bool { return scanner.State(t.Context()).Problem == "" }, patience, poll)
	novel := []byte("a threat that nobody knew this morning")
	require.Equal(t, domain.Clean, scanOf(t, scanner, novel).Finding)

	update := filepath.Join(base, "update.ndb")
	//nolint:gosec // clamd must read it.
	require.NoError(t, os.WriteFile(update, fmt.Appendf(nil, "Novel:0:*:%x\n", novel), 0o644))
	require.NoError(t, os.Rename(update, filepath.Join(settings.Scan.SignatureDir, "update.ndb")))
	require.Eventually(t, func() bool { return scanOf(t, scanner, novel).Finding == domain.Infected }, patience, poll)
}

func TestShippedConfigurationPassesTheProbes(t *testing.T) {
	t.Parallel()
	shipped, err := os.ReadFile("../../../../../../../infra/clamd.conf")
	require.NoError(t, err)
	limits := regexp.MustCompile(`(?m)^(Alert|Max|Scan|Stream|PCRE|Heuristic|Phishing).*$`).
		FindAllString(string(shipped), -1)
	require.Subset(t, limits, []string{
		"AlertExceedsMax yes", "AlertEncrypted yes", "MaxScanSize 400M", "MaxFileSize 400M",
		"MaxFiles 100000", "PhishingScanURLs no",
	})
	require.Empty(t, outside(clamdtest.NewReal(t, limits...), clock.NewFake()).State(t.Context()).Problem)
}
