package backup_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/platform/pgtest"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestWhatAKilledBackupLeftGoesWithTheNext(t *testing.T) {
	t.Parallel()
	bucket := s3test.NewFake(t)
	w := h.New(t, h.Configure(onS3(bucket.Settings)))
	w.Alex.Upload(w.Allgemein, "first.bin", bytes.Repeat([]byte("x"), 1<<20))
	second := w.Alex.Upload(w.Allgemein, "second.txt", []byte("x"))
	w.RunJobs()
	var stalled atomic.Bool
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if strings.Contains(r.URL.Path, second.ID.String()) && !stalled.Swap(true) {
			<-r.Context().Done()
			return
		}
		service.ServeHTTP(w, r)
	})
	dir := t.TempDir()
	killed := host(t, w.Config).Command("backup", filepath.Join(dir, "monday.tar"))
	require.NoError(t, killed.Start())
	require.Eventually(t, stalled.Load, time.Minute, time.Millisecond)

	host(t, h.New(t).Config).Must("backup", filepath.Join(dir, "other.tar"))
	assert.Len(t, namesIn(t, dir), 2, "the file of a backup that is still running stays")

	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	host(t, w.Config).Must("backup", filepath.Join(dir, "tuesday.tar"))
	assert.Equal(t, []string{"other.tar", "tuesday.tar"}, namesIn(t, dir))
}

func TestTheDumpOfAnUpgradeExpires(t *testing.T) {
	t.Parallel()
	p := program.New(t, "BOTHY_DATABASE__URL="+pgtest.URL(t), "BOTHY_FILE__SCAN__MODE=off")
	dir := filepath.Join(p.DataDir, "upgrades")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, days := range map[string]int{"schema-11.tar": 31, "schema-16.tar": 29, "notes.txt": 31} {
		path, written := filepath.Join(dir, name), time.Now().AddDate(0, 0, -days)
		require.NoError(t, os.WriteFile(path, []byte("rows"), 0o600))
		require.NoError(t, os.Chtimes(path, written, written))
	}
	p.Serve()
	require.Eventually(t, func() bool { return len(namesIn(t, dir)) < 3 }, 20*time.Second, time.Millisecond)
	assert.Equal(t, []string{"notes.txt", "schema-16.tar"}, namesIn(t, dir))
}
