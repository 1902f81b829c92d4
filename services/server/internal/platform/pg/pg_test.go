package pg_test

import (
	"context"
	"net"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(t *testing.T, options pg.Options) *pgxpool.Pool {
	t.Helper()
	pool, err := pg.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func execute(t *testing.T, pool *pgxpool.Pool, statement string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), statement)
	require.NoError(t, err)
}

func value[T any](t *testing.T, pool *pgxpool.Pool, query string) (result T) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), query).Scan(&result))
	return result
}

func TestOpenScansTimesAsUTC(t *testing.T) {
	t.Parallel()
	pool := open(t, pg.Options{URL: pgtest.EmptyURL(t)})
	require.Same(t, time.UTC, value[time.Time](t, pool, `SELECT now()`).Location())
	require.Same(t, time.UTC, value[[]time.Time](t, pool, `SELECT ARRAY[now()]`)[0].Location())
}

func TestOpenSetsPoolSizeAndLockTimeout(t *testing.T) {
	t.Parallel()
	pool := open(t, pg.Options{URL: pgtest.EmptyURL(t), MaxConns: 3, LockTimeout: 1500 * time.Millisecond})
	require.EqualValues(t, 3, pool.Config().MaxConns)
	require.Equal(t, "1500ms", value[string](t, pool, `SHOW lock_timeout`))
}

func TestOpenKeepsCommitsDurable(t *testing.T) {
	t.Parallel()
	address := pgtest.EmptyURL(t)
	admin := open(t, pg.Options{URL: address})
	for configured, want := range map[string]string{"off": "on", "false": "on", "remote_apply": "remote_apply"} {
		execute(t, admin, "ALTER DATABASE "+admin.Config().ConnConfig.Database+" SET synchronous_commit = "+configured)
		require.Equal(t, want, value[string](t, open(t, pg.Options{URL: address}), `SHOW synchronous_commit`))
	}
}

func TestOpenRefusesOtherEncodings(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.EmptyURL(t))
	require.NoError(t, err)
	admin := open(t, pg.Options{URL: address.String()})
	name := admin.Config().ConnConfig.Database + "000"
	execute(t, admin, "CREATE DATABASE "+name+" ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
	t.Cleanup(func() {
		_, err := admin.Exec(context.WithoutCancel(t.Context()), "DROP DATABASE "+name+" WITH (FORCE)")
		require.NoError(t, err)
	})

	address.Path = "/" + name
	_, err = pg.Open(t.Context(), pg.Options{URL: address.String()})
	require.ErrorContains(t, err, "its encoding is LATIN1, and Bothy needs UTF-8")
}

func TestOldServersAreRefused(t *testing.T) {
	t.Parallel()
	require.ErrorContains(t, pg.CheckServer(14, "UTF8"), "PostgreSQL 14, and Bothy needs 15 or newer")
	require.NoError(t, pg.CheckServer(15, "UTF8"))
}

func TestOpenErrorsNameTheCauseAndNotThePassword(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	host := listener.Addr().String()

	for address, cause := range map[string]string{
		"": "is empty",
		"postgres://alex:hunter2@" + host + "/db":                          "failed to connect",
		"postgres://alex@" + host + "/db?password=hunter2":                 "failed to connect",
		"postgres://alex:hunter2@" + host + "/db?sslmode=maybe":            "TLS",
		"postgres://alex:hunter2@" + host + "/db?sslrootcert=/none/ca.crt": "/none/ca.crt",
		"postgres://alex:hunter2@127.0.0.1:port/db":                        "not valid",
		"postgres://alex:hunter2%zz@" + host + "/db":                       "percent-encoded",
		"postgres://alex:x/hunter2@" + host + "/db":                        "percent-encoded",
		"postgres://" + host + "/hunter2@" + host + "/db":                  "percent-encoded",
		"host=" + t.TempDir() + " password=my hunter2":                     "not valid",
	} {
		_, err := pg.Open(t.Context(), pg.Options{URL: address})
		require.ErrorContains(t, err, cause, address)
		require.NotContains(t, err.Error(), "hunter2", address)
	}
}
