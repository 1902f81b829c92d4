package backup_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pgtest"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

// secondDatabase returns settings with an empty database and the store of s.
func secondDatabase(t *testing.T, s *h.Server) config.Config {
	cfg := s.Config
	cfg.Database.URL = pgtest.EmptyURL(t)
	return cfg
}

func storeState(owner *h.Client) any { return h.Decode[h.Object](owner.Get("/storage"))["store_state"] }

func checkedFile(w *h.World) api.File {
	file := w.Alex.Upload(w.Allgemein, "a.txt", []byte("kept"))
	w.RunJobs()
	return file
}

func TestARestoreIntoAUsedStoreNeedsTakeOver(t *testing.T) {
	t.Parallel()
	stores := map[string]func(*config.Config){"disk": func(*config.Config) {}}
	for name, bucket := range s3test.Buckets(t) {
		stores[name] = onS3(bucket)
	}
	for name, store := range stores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t, h.Configure(store))
			first, second := checkedFile(w), checkedFile(w)
			archive, target := save(t, w.Server), secondDatabase(t, w.Server)

			refused := host(t, target).Run("restore", archive)
			require.Equal(t, 1, refused.Code)
			assert.Contains(t, refused.Stderr, "--take-over")
			assert.Contains(t, host(t, target).Run("backup", "-").Stderr, "no Bothy instance", "nothing was written")
			assert.Equal(t, "owned", storeState(w.Owner))

			// Every node of the original stops deleting, without a restart.
			node := w.Node()
			twin := restored(t, archive, target, "--take-over")
			w.Alex.Delete("/files/%s", first.ID).OK()
			w.RunJobs()
			node.CleanFiles(w.Config.File.DeletedRowTTL / 2)
			assert.Equal(t, "kept", string(w.Alex.On(twin).Download(first.ID).OK().Body))
			assert.Equal(t, "foreign", storeState(w.Owner))
			assert.Regexp(t, `FAIL +store .*another instance.*\n +fix .*take-over`,
				host(t, w.Config).Run("doctor").Stdout)

			w.Alex.On(twin).Delete("/files/%s", second.ID).OK()
			twin.RunJobs()
			w.Alex.Download(second.ID).Refused(http.StatusGone, "gone", "file_lost")
			assert.Regexp(t, `FAIL +store .*lost.*`+second.ID.String(), host(t, w.Config).Run("doctor").Stdout)

			// The original takes its store back, and deletes what it had put off.
			host(t, w.Config).Must("store", "take-over")
			w.CleanFiles(0)
			assert.Empty(t, w.Stored())
			assert.Equal(t, "foreign", storeState(w.Owner.On(twin)))
		})
	}
}

func TestAFreshInstanceDoesNotClaimAUsedStore(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	checkedFile(w)
	target := secondDatabase(t, w.Server)
	host(t, target).Must("migrate", "up")
	fresh := h.New(t, at(target))
	assert.Equal(t, "foreign", storeState(fresh.Owner))

	// Nor one from before stores were marked, also when it has put a file of its own there.
	require.NoError(t, os.Remove(filepath.Join(w.Config.File.FS.Root, "owner.json")))
	checkedFile(fresh)
	fresh.CleanFiles(0)
	assert.Equal(t, "foreign", storeState(fresh.Owner))
	assert.NoFileExists(t, filepath.Join(w.Config.File.FS.Root, "owner.json"))
}

func TestACopyOfTheDatabaseIsTheSameInstance(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := checkedFile(w)
	w.Stop()
	target := secondDatabase(t, w.Server)
	dump := filepath.Join(t.TempDir(), "dump")
	postgres(t, "pg_dump", "--format=custom", "--file="+dump, "--dbname="+w.Config.Database.URL)
	postgres(t, "pg_restore", "--dbname="+target.Database.URL, dump)

	copied := h.NewServer(t, at(target))
	w.Alex.On(copied).Delete("/files/%s", file.ID).OK()
	copied.RunJobs()
	assert.NotContains(t, copied.Stored(), domain.OriginalKey(file.ID))
}

// postgres runs a client program of the PostgreSQL that the tests use.
func postgres(t *testing.T, name string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), filepath.Join(pgtest.BinDir(), name), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestAStoreFromBeforeMarksIsProtected(t *testing.T) {
	t.Parallel()
	const archive = "testdata/format1-schema11.tar"
	s := restored(t, archive, blank(t))
	root := s.Config.File.FS.Root
	require.NoError(t, os.RemoveAll(filepath.Join(root, "owner.json")))
	s.Exec(`UPDATE file_store_owner SET marked_store = ''`)
	// Such a store may hold objects without a row, for example after a rollback.
	stray := filepath.Join(root, domain.OriginalKey(ids.New()))
	require.NoError(t, os.MkdirAll(filepath.Dir(stray), 0o700))
	require.NoError(t, os.WriteFile(stray, []byte("stray"), 0o600))
	assert.Contains(t, host(t, secondDatabase(t, s)).Run("restore", archive).Stderr, "--take-over")

	s.CleanFiles(0)
	assert.FileExists(t, filepath.Join(root, "owner.json"))
	assert.Regexp(t, `ok +store +the store belongs(?s:.*)warn +store +objects that belong to no file: 1`,
		host(t, s.Config).Run("doctor").Stdout)
	assert.FileExists(t, stray)
}

func TestReplacingThePrivateDatabaseNeedsNoTakeOver(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	checkedFile(w)
	archive := save(t, w.Server)
	p := program.New(t, "BOTHY_FILE__SCAN__MODE=off")
	p.Must("restore", archive)

	elsewhere := program.New(t, "BOTHY_FILE__FS__ROOT="+filepath.Join(p.DataDir, "files"))
	assert.Contains(t, elsewhere.Run("restore", archive).Stderr, "--take-over")

	database := filepath.Join(p.DataDir, "postgres")
	require.NoError(t, os.Rename(database, database+".old"))
	p.Must("restore", archive)

	// This database has another id than the mark, as has one that a release without marks has restored.
	require.NoError(t, os.Rename(database, database+".new"))
	require.NoError(t, os.Rename(database+".old", database))
	assert.Regexp(t, `ok +store +the store belongs to this instance`, p.Run("doctor").Stdout)
}
