package privatepg_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise/supervisetest"
)

const (
	patience = time.Minute
	tick     = 20 * time.Millisecond
)

func optionsFor(dir string) privatepg.Options {
	return privatepg.Options{
		DataDir:   dir,
		BinDir:    pgtest.BinDir(),
		Create:    true,
		Throwaway: true,
		Logger:    slog.New(slog.DiscardHandler),
	}
}

func mustOpen(
	t *testing.T,
	open func(context.Context, privatepg.Options) (*privatepg.Server, error),
	options privatepg.Options,
) *privatepg.Server {
	t.Helper()
	server, err := open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

// query returns the first value of the last statement, if that has rows.
func query(ctx context.Context, address, statements string) (string, error) {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func mustQuery(t *testing.T, server *privatepg.Server, statements string) string {
	t.Helper()
	value, err := query(t.Context(), server.URL(), statements)
	require.NoError(t, err)
	return value
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func captureLog(options *privatepg.Options) *logBuffer {
	log := new(logBuffer)
	options.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return log
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) has(part string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(l.text.String(), part)
}

func TestNewInstanceIsDurablePrivateAndDiscreet(t *testing.T) {
	t.Parallel()
	options := optionsFor(filepath.Join(supervisetest.Dir(t), "new", "data"))
	options.Throwaway, options.MaxConns = false, 200
	log := captureLog(&options)
	server := mustOpen(t, privatepg.Start, options)

	for setting, want := range map[string]string{
		"listen_addresses": "",
		"fsync":            "on",
		"data_checksums":   "on",
		"server_encoding":  "UTF8",
		"max_connections":  "240",
	} {
		require.Equal(t, want, mustQuery(t, server, "SHOW "+setting), setting)
	}
	require.Equal(t, "größe", mustQuery(t, server, `SELECT lower('GRÖßE')`))
	for _, name := range []string{"postgres", "postgres/.s.PGSQL.5432", "serve.lock", "postgres.lock"} {
		info, err := os.Stat(filepath.Join(options.DataDir, name))
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, name)
	}

	_, err := query(t.Context(), server.URL(), `SELECT 'canary'::int`)
	require.ErrorContains(t, err, "canary")
	require.NoError(t, server.Close())
	require.True(t, log.has("database system is shut down"))
	require.False(t, log.has("canary"))
}

func TestDataSurvivesARestartInAnAwkwardPath(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"my chät+&%", strings.Repeat("long, ", 30) + "path"} {
		options := optionsFor(filepath.Join(supervisetest.Dir(t), name))
		first := mustOpen(t, privatepg.Start, options)
		mustQuery(t, first, `CREATE TABLE kept AS SELECT 'Alex'`)
		require.NoError(t, first.Close())

		options.Create = false
		require.Equal(t, "Alex", mustQuery(t, mustOpen(t, privatepg.Start, options), `TABLE kept`))
	}
}

func TestServeExcludesAServeAndAdmitsHostCommands(t *testing.T) {
	t.Parallel()
	options := optionsFor(supervisetest.Dir(t))
	serve := mustOpen(t, privatepg.Start, options)
	const startTime = `SELECT pg_postmaster_start_time()`
	started := mustQuery(t, serve, startTime)

	_, err := privatepg.Start(t.Context(), options)
	require.ErrorIs(t, err, privatepg.ErrInUse)
	require.ErrorContains(t, err, options.DataDir)

	command := mustOpen(t, privatepg.Attach, options)
	require.Equal(t, started, mustQuery(t, command, startTime))
	require.NoError(t, command.Close())
	require.Equal(t, started, mustQuery(t, serve, startTime))
}

func TestOthersWaitForAHostCommand(t *testing.T) {
	t.Parallel()
	options := optionsFor(supervisetest.Dir(t))
	holder := mustOpen(t, privatepg.Attach, options)
	for turn, open := range []func(context.Context, privatepg.Options) (*privatepg.Server, error){privatepg.Attach, privatepg.Start} {
		log := captureLog(&options)
		var next *privatepg.Server
		opened := make(chan error, 1)
		go func() {
			var err error
			next, err = open(t.Context(), options)
			opened <- err
		}()
		require.Eventually(t, func() bool { return log.has("waiting for another bothy process") }, patience, tick)
		mustQuery(t, holder, fmt.Sprintf(`CREATE TABLE turn%d AS SELECT 'Sam'`, turn))
		require.NoError(t, holder.Close())

		require.NoError(t, <-opened)
		t.Cleanup(func() { require.NoError(t, next.Close()) })
		require.Equal(t, "Sam", mustQuery(t, next, fmt.Sprintf(`TABLE turn%d`, turn)))
		holder = next
	}
}

func TestNoInstanceSaysWhereItLookedAndWritesNothing(t *testing.T) {
	t.Parallel()
	options := optionsFor(filepath.Join(t.TempDir(), "typo"))
	options.Create = false
	_, err := privatepg.Attach(t.Context(), options)
	require.ErrorIs(t, err, pg.ErrNoInstance)
	require.ErrorContains(t, err, options.DataDir)
	require.NoDirExists(t, options.DataDir)
}

func TestUnusableDataIsLeftAlone(t *testing.T) {
	t.Parallel()
	for file, cause := range map[string]string{"PG_VERSION": "version 99, which wrote the data", "precious": "left untouched"} {
		dir := supervisetest.Dir(t)
		path := filepath.Join(dir, "postgres", "data", file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("99\n"), 0o600))
		_, err := privatepg.Start(t.Context(), optionsFor(dir))
		require.ErrorContains(t, err, cause)
		require.FileExists(t, path)
	}
}

func TestClosedParentStopsOnlyRoot(t *testing.T) {
	t.Parallel()
	home := filepath.Join(supervisetest.Dir(t), "home")
	require.NoError(t, os.Mkdir(home, 0o700))
	server, err := privatepg.Start(t.Context(), optionsFor(filepath.Join(home, "data")))
	if os.Geteuid() == 0 {
		require.ErrorContains(t, err, `may not enter "`+home+`"`)
		return
	}
	require.NoError(t, err)
	require.NoError(t, server.Close())
}
