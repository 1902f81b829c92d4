package database_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/outage"
)

// The lock of a backup stops the deletion of files, and every later backup.
func TestAFrozenBackupLosesItsLock(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	const locks = `pg_locks JOIN pg_stat_activity USING (pid)
		WHERE datname = current_database() AND locktype = 'advisory'`
	release := w.Hold("LOCK TABLE messages")
	backup := programOn(t, w.Config.Database.URL).
		With("BOTHY_DATABASE__SILENCE_TIMEOUT="+silenceTimeout.String(), "BOTHY_FILE__FS__ROOT="+w.Config.File.FS.Root).
		Command("backup", filepath.Join(t.TempDir(), "backup.tar"))
	require.NoError(t, backup.Start())
	w.AwaitLockWaits(1)
	require.Equal(t, 1, w.Count(locks))

	thaw := outage.Freeze(t, backup.Process.Pid)
	release()
	require.Eventually(t, func() bool { return w.Count(locks) == 0 }, patience, poll)
	// Nothing was deleted meanwhile, so its archive is whole.
	thaw()
	require.NoError(t, backup.Wait())
}
