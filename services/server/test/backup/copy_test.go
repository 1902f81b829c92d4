package backup_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/pgtest"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

const (
	frozenArchive = "testdata/format1-schema11.tar"
	dataDirIDFile = "data-dir-id"
	ownsStore     = `ok +store +the store belongs to this instance`
	lostStore     = `FAIL +store .*another instance`
)

// onStore returns a program with a private database and the store in root.
func onStore(t *testing.T, root string) *program.Program {
	return program.New(t, "BOTHY_FILE__SCAN__MODE=off", "BOTHY_FILE__FS__ROOT="+root)
}

func moveDatabaseAside(t *testing.T, p *program.Program) {
	t.Helper()
	require.NoError(t, os.Rename(filepath.Join(p.DataDir, "postgres"), filepath.Join(t.TempDir(), "postgres")))
}

func TestACopiedDataDirIsNoSecondOwner(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	original, copied := onStore(t, root), onStore(t, root)
	original.Must("restore", frozenArchive)
	id := read(t, filepath.Join(original.DataDir, dataDirIDFile))
	require.NoError(t, os.WriteFile(filepath.Join(copied.DataDir, dataDirIDFile), id, 0o600))

	assert.Contains(t, copied.Run("restore", frozenArchive).Stderr, "--take-over")
	copied.Must("restore", frozenArchive, "--take-over")
	assert.Regexp(t, ownsStore, copied.Run("doctor").Stdout)
	assert.Regexp(t, lostStore, original.Run("doctor").Stdout)
}

// A copy on another machine may have the same path, but its files are new ones.
func TestACopiedDataDirAtTheSamePathIsOnlyTheSameInstance(t *testing.T) {
	t.Parallel()
	p := onStore(t, t.TempDir())
	p.Must("restore", frozenArchive)
	path := filepath.Join(p.DataDir, dataDirIDFile)
	require.NoError(t, os.Rename(write(t, read(t, path)), path))
	assert.Regexp(t, ownsStore, p.Run("doctor").Stdout, "an instance that has moved keeps its store")

	moveDatabaseAside(t, p)
	assert.Contains(t, p.Run("restore", frozenArchive).Stderr, "--take-over")
}

func TestATakeOverSeparatesCopiesOfADatabase(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.CleanFiles(0)
	target, dump := secondDatabase(t, w.Server), filepath.Join(t.TempDir(), "dump")
	postgres(t, "pg_dump", "--format=custom", "--file="+dump, "--dbname="+w.Config.Database.URL)
	postgres(t, "pg_restore", "--dbname="+target.Database.URL, dump)

	host(t, target).Must("store", "take-over")
	assert.Equal(t, "foreign", storeState(w.Owner))
}

func TestATakeOverAcceptsAStoreThatIsGoneForGood(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.CleanFiles(0)
	require.NoError(t, os.RemoveAll(w.Config.File.FS.Root))
	require.Equal(t, "absent", storeState(w.Owner))

	host(t, w.Config).Must("store", "take-over")
	w.Alex.Download(checkedFile(w).ID).OK()
}

func TestReplacingThePrivateDatabaseOfAReleaseWithoutMarks(t *testing.T) {
	t.Parallel()
	p := program.New(t, "BOTHY_FILE__SCAN__MODE=off")
	p.Must("restore", frozenArchive)
	root := filepath.Join(p.DataDir, "files")
	require.NoError(t, os.Remove(filepath.Join(root, domain.MarkKey)))
	require.NoError(t, os.Remove(filepath.Join(p.DataDir, dataDirIDFile)))
	moveDatabaseAside(t, p)

	assert.Contains(t, onStore(t, root).Run("restore", frozenArchive).Stderr, "--take-over")
	outside := p.With("BOTHY_DATABASE__URL=" + pgtest.EmptyURL(t))
	assert.Contains(t, outside.Run("restore", frozenArchive).Stderr, "--take-over")
	p.Must("restore", frozenArchive)
	assert.Regexp(t, ownsStore, p.Run("doctor").Stdout)
}
