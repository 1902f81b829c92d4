package supervise_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/supervise"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

func TestScratchSweepsOnlyWhatWasAbandoned(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	inUse, err := supervise.NewScratch(parent, "x-")
	require.NoError(t, err)
	abandoned, foreign, fresh := filepath.Join(
		parent,
		"x-1",
	), filepath.Join(
		parent,
		"x-notes",
	), filepath.Join(
		parent,
		"x-2",
	)
	for _, dir := range []string{abandoned, foreign, fresh} {
		require.NoError(t, os.Mkdir(dir, 0o700))
	}
	for _, dir := range []string{abandoned, foreign, inUse.Path} {
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	}

	next, err := supervise.NewScratch(parent, "x-")
	require.NoError(t, err)
	require.NoDirExists(t, abandoned)
	for _, dir := range []string{foreign, fresh, inUse.Path} {
		require.DirExists(t, dir)
	}
	require.NoError(t, next.Remove())
	require.NoError(t, inUse.Remove())
	require.NoDirExists(t, next.Path)
}

func TestDialPathReachesASocketBeyondTheLengthLimit(t *testing.T) {
	t.Parallel()
	base := supervisetest.Dir(t)
	short, long := filepath.Join(base, "s"), filepath.Join(base, strings.Repeat("l", 150))
	require.NoError(t, os.Mkdir(short, 0o700))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(short, "sock"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	require.NoError(t, os.Rename(short, long))

	path, link, err := supervise.DialPath(filepath.Join(long, "sock"))
	require.NoError(t, err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "unix", path)
	require.NoError(t, err)
	require.NoError(t, conn.Close())
	require.NoError(t, link.Remove())
	require.DirExists(t, long)
}

func TestAdmitOpensOurFolderAndNoParent(t *testing.T) {
	t.Parallel()
	account, err := supervise.AccountFor("nobody")
	require.NoError(t, err)
	home := filepath.Join(supervisetest.Dir(t), "home")
	data := filepath.Join(home, "share", "data")
	require.NoError(t, os.MkdirAll(data, 0o700))

	err = account.Admit(t.Context(), data)
	if os.Geteuid() != 0 {
		require.NoError(t, err)
		requireMode(t, data, 0o700)
		return
	}
	require.ErrorContains(t, err, `nobody, who may not enter "`+home+`"`)
	requireMode(t, home, 0o700)

	require.NoError(t, account.Admit(t.Context(), home))
	requireMode(t, home, 0o711)
}

func requireMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, want, info.Mode().Perm())
}
