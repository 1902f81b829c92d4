package pgtest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/pg"
)

func TestMain(m *testing.M) { Main(m) }

func databasesOf(t *testing.T, run string) (count int) {
	t.Helper()
	require.NoError(
		t,
		Pool(
			t,
		).QueryRow(t.Context(), `SELECT count(*) FROM pg_database WHERE starts_with(datname, $1)`, run).
			Scan(&count),
	)
	return count
}

func TestEachDatabaseIsMigratedAndSeparate(t *testing.T) {
	t.Parallel()
	for range 3 {
		pool := Pool(t)
		require.NoError(t, pg.RequireCurrent(t.Context(), pool))
		_, err := pool.Exec(t.Context(), `CREATE TABLE only_once ()`)
		require.NoError(t, err)
	}
}

func TestDatabaseIsDroppedEvenWhileInUse(t *testing.T) {
	t.Parallel()
	var address string
	require.True(t, t.Run("leaks a pool", func(inner *testing.T) {
		address = EmptyURL(inner)
		pool, err := pg.Open(t.Context(), pg.Options{URL: address})
		require.NoError(inner, err)
		t.Cleanup(pool.Close)
	}))
	_, err := pg.Open(t.Context(), pg.Options{URL: address})
	require.ErrorContains(t, err, "3D000")
}

func TestBinariesShareAnOutsideServer(t *testing.T) {
	t.Parallel()
	ctx, address := context.WithoutCancel(t.Context()), EmptyURL(t)
	withTemplate := func() *server {
		s, err := openServer(ctx, address)
		require.NoError(t, err)
		_, err = s.template()
		require.NoError(t, err)
		return s
	}
	running, crashed := withTemplate(), withTemplate()
	// A crash shows as the lack of a session under the run's name.
	require.NoError(t, crashed.exec(ctx, `SET application_name = ''`))
	require.NoError(t, crashed.admin.Close(ctx))

	require.NoError(t, withTemplate().close(ctx))
	require.Zero(t, databasesOf(t, crashed.run))
	require.Equal(t, 1, databasesOf(t, running.run))

	require.NoError(t, running.close(ctx))
	require.Zero(t, databasesOf(t, running.run))
}

func TestOutsideAddressMustBeAURL(t *testing.T) {
	t.Parallel()
	_, err := openServer(t.Context(), "host=/nonexistent password=hunter2")
	require.EqualError(t, err, "BOTHY_TEST_DATABASE_URL is not a postgres:// URL")
}
