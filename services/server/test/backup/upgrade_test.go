package backup_test

import (
	"io/fs"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
	"example.com/bothy/services/server/migrations"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/program"
)

// The dump is also an archive of an older schema, which has to go through the later migrations.
func TestServeSavesAPrivateDatabaseBeforeMigratingIt(t *testing.T) {
	t.Parallel()
	const olderSchema = 5
	p := program.New(t, "BOTHY_FILE__SCAN__MODE=off")
	private, err := privatepg.Attach(t.Context(), privatepg.Options{
		DataDir: p.DataDir, BinDir: pgtest.BinDir(), Create: true, Throwaway: true,
	})
	require.NoError(t, err)
	pool, err := pg.Open(t.Context(), pg.Options{URL: private.URL()})
	require.NoError(t, err)
	older, err := goose.NewProvider(
		goose.DialectPostgres,
		stdlib.OpenDBFromPool(pool),
		migrations.FS,
		goose.WithTableName("bothy_migration"),
	)
	require.NoError(t, err)
	_, err = older.UpTo(t.Context(), olderSchema)
	require.NoError(t, err)
	_, err = pool.Exec(t.Context(), `INSERT INTO principals (id, kind, handle, display_name, is_owner, created_at)
		VALUES (gen_random_uuid(), 'user', 'alex', 'Alex', true, now())`)
	require.NoError(t, err)
	require.NoError(t, older.Close())
	pool.Close()
	require.NoError(t, private.Close())

	server := p.Serve()
	dump := server.Await(`Run: bothy restore (.*)\n`)[1]
	server.Stop()
	assert.Equal(t, int64(olderSchema), verified(t, dump).Schema)
	server.Start()
	server.Stop()
	assert.Len(t, regexp.MustCompile("To roll back").FindAllString(server.Output(), -1), 1,
		"a current database is not saved again")

	require.NoError(t, os.Rename(filepath.Join(p.DataDir, "postgres"), filepath.Join(p.DataDir, "postgres.new")))
	p.Must("restore", dump)
	assert.NotEmpty(t, p.Must("token", "create", "--handle", "alex"))
}

// The private database is the system's PostgreSQL. Where the tests run on
// another major, the archive crosses majors in both directions.
func TestRestoreIntoAPrivateDatabaseOfAnotherUser(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "a.txt", []byte("kept"))
	w.RunJobs()
	p := program.New(t, "BOTHY_DATABASE__BIN_DIR=", "BOTHY_FILE__SCAN__MODE=off")
	owner := os.Geteuid()
	if owner == 0 { // as with sudo
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		owner, err = strconv.Atoi(nobody.Uid)
		require.NoError(t, err)
		require.NoError(t, os.Chown(p.DataDir, owner, -1))
	}
	p.Must("restore", save(t, w.Server))
	require.NoError(t, filepath.Walk(p.DataDir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid, path)
		return nil
	}))

	server := p.Serve()
	alex, err := client.New(server.URL, w.Alex.Token)
	require.NoError(t, err)
	answer, err := alex.GetFileWithResponse(t.Context(), file.ID)
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, answer.StatusCode())

	// And back, from the database of a running server.
	archive := filepath.Join(t.TempDir(), "backup.tar")
	p.Must("backup", archive)
	assert.Equal(t, "kept", string(w.Alex.On(restored(t, archive, blank(t))).Download(file.ID).OK().Body))
}

func TestNoSuperuserIsNeeded(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	private, err := privatepg.Start(t.Context(), privatepg.Options{
		DataDir: supervisetest.Dir(t), BinDir: pgtest.BinDir(), Create: true, Throwaway: true,
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, private.Close()) })
	pool, err := pg.Open(t.Context(), pg.Options{URL: private.URL()})
	require.NoError(t, err)
	defer pool.Close()
	for _, statement := range []string{`CREATE ROLE plain LOGIN`, `CREATE DATABASE chat OWNER plain`} {
		_, err = pool.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	target := blank(t)
	target.Database.URL = private.URL() + "&user=plain&dbname=chat"
	twin := restored(t, save(t, w.Server), target)
	require.Equal(t, "plain", h.Scalar[string](twin, `SELECT current_user::text`))
	w.Alex.On(twin).Say(w.Main, "moved")
	save(t, twin)
}
