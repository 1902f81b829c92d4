package pg_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
)

func TestEmptyDatabaseIsReportedAndLeftEmpty(t *testing.T) {
	t.Parallel()
	pool := open(t, pg.Options{URL: pgtest.EmptyURL(t)})
	schema, err := pg.Status(t.Context(), pool)
	require.NoError(t, err)
	require.Empty(t, schema.Applied)
	require.Contains(t, schema.Pending, "00001_kernel.sql")

	err = pg.RequireCurrent(t.Context(), pool)
	require.ErrorIs(t, err, pg.ErrNoInstance)
	require.ErrorContains(t, err, pool.Config().ConnConfig.Database)
	require.Zero(t, value[int](t, pool, `SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`))
}

func TestConcurrentStartsMigrateOnce(t *testing.T) {
	t.Parallel()
	options := pg.Options{URL: pgtest.EmptyURL(t), MaxConns: 1, LockTimeout: time.Millisecond}
	var starts errgroup.Group
	for range 5 {
		pool := open(t, options)
		starts.Go(func() error { return pg.Migrate(t.Context(), pool) })
	}
	require.NoError(t, starts.Wait())

	pool := open(t, pg.Options{URL: options.URL})
	require.NoError(t, pg.RequireCurrent(t.Context(), pool))
	require.Equal(t, 1, value[int](t, pool, `SELECT count(*) FROM bothy_migration WHERE version_id = 1`))
	require.Zero(t, value[int](t, pool, `SELECT count(*) FROM river_job`))
}

func TestMigrateOutwaitsTheLockTimeout(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	other := open(t, pg.Options{URL: address, MaxConns: 2})
	tx, err := other.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `LOCK TABLE bothy_migration`)
	require.NoError(t, err)

	pool := open(t, pg.Options{URL: address, LockTimeout: time.Millisecond})
	done := make(chan error, 1)
	go func() { done <- pg.Migrate(t.Context(), pool) }()
	require.Eventually(t, func() bool {
		return value[bool](t, other, `SELECT EXISTS (SELECT FROM pg_locks
			WHERE relation = 'bothy_migration'::regclass AND waitstart < clock_timestamp() - interval '20ms')`)
	}, 30*time.Second, 10*time.Millisecond)
	require.NoError(t, tx.Commit(t.Context()))
	require.NoError(t, <-done)
}

func TestPendingMigrationIsReported(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	execute(t, pool, `DELETE FROM bothy_migration WHERE version_id = (SELECT max(version_id) FROM bothy_migration)`)
	err := pg.RequireCurrent(t.Context(), pool)
	require.ErrorIs(t, err, pg.ErrPending)
	require.ErrorContains(t, err, "(1 pending): run `bothy migrate up`")
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	for unknown, statement := range map[string]string{
		"bothy_migration 99999": `INSERT INTO bothy_migration (version_id, is_applied) VALUES (99999, true)`,
		"river_migration 999":   `INSERT INTO river_migration (line, version) VALUES ('main', 999)`,
	} {
		pool := pgtest.Pool(t)
		execute(t, pool, statement)
		require.ErrorIs(t, pg.RequireCurrent(t.Context(), pool), pg.ErrNewer)
		err := pg.Migrate(t.Context(), pool)
		require.ErrorIs(t, err, pg.ErrNewer)
		require.ErrorContains(t, err, unknown)
	}
}

// To PostgreSQL, a frozen process is a client that has stopped sending.
func TestAFrozenProcessLosesTheMigrationLock(t *testing.T) {
	t.Parallel()
	pool := open(t, pg.Options{URL: pgtest.URL(t), SilenceTimeout: 6 * time.Second})
	locked := make(chan error)
	go func() {
		_, _ = pg.HoldLock(t.Context(), pool, func(ctx context.Context, conn *pgx.Conn) error {
			locked <- pg.LockMigrations(ctx, conn)
			<-ctx.Done()
			return ctx.Err()
		}, nil)
	}()
	require.NoError(t, <-locked)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, pg.Migrate(ctx, pool))
}

func TestASlowMigrationKeepsItsLock(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	other := open(t, pg.Options{URL: address, MaxConns: 2})
	tx, err := other.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), `LOCK TABLE bothy_migration`)
	require.NoError(t, err)

	pool := open(t, pg.Options{URL: address, SilenceTimeout: 6 * time.Second})
	done := make(chan error, 1)
	go func() { done <- pg.Migrate(t.Context(), pool) }()
	require.Eventually(t, func() bool {
		return len(done) > 0 || value[bool](t, other, `SELECT EXISTS (SELECT FROM pg_locks
			WHERE relation = 'bothy_migration'::regclass AND waitstart < clock_timestamp() - interval '8s')`)
	}, time.Minute, 100*time.Millisecond)
	require.NoError(t, tx.Commit(t.Context()))
	require.NoError(t, <-done)
}
