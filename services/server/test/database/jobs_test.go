package database_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestReindex_OutwaitsABackupAndClearsEarlierFailures(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t, h.Configure(func(c *config.Config) { c.Database.LockTimeout = 200 * time.Millisecond }))
	const invalid, file = "pg_index WHERE NOT indisvalid", "SELECT pg_relation_filenode('river_job_kind')"
	before := h.Scalar[uint32](s, file)
	conn, err := pgx.Connect(t.Context(), s.Config.Database.URL)
	require.NoError(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	_, err = conn.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT FROM messages")
	require.NoError(t, err)

	// This is what River's own reindexer does, and what it leaves.
	_, err = s.Pool.Exec(t.Context(), "REINDEX INDEX CONCURRENTLY river_job_kind")
	require.ErrorContains(t, err, "lock timeout")
	require.Equal(t, 1, s.Count(invalid))

	done := make(chan error, 1)
	go func() {
		done <- s.Jobs.Perform(t.Context(), &rivertype.JobRow{Kind: "jobs.reindex", EncodedArgs: []byte("{}")})
	}()
	require.Eventually(t, func() bool {
		return len(done) > 0 || s.Count(`pg_locks JOIN pg_stat_activity USING (pid)
			WHERE datname = current_database() AND waitstart < now() - interval '400ms'`) > 0
	}, patience, poll)
	require.NoError(t, conn.Close(t.Context()))
	require.NoError(t, <-done)
	require.Zero(t, s.Count(invalid))
	require.NotEqual(t, before, h.Scalar[uint32](s, file))
}

func TestTheJobOfADeadWorkerRunsAgainWithinMinutes(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec(`INSERT INTO river_job (kind, args, state, attempt, max_attempts, attempted_at)
		VALUES ('runs.invocation_hold_timeout', '{}', 'running', 1, 25, now() - interval '3 minutes')`)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- s.Work(ctx) }()
	defer func() {
		stop()
		require.NoError(t, <-done)
	}()
	require.Eventually(t, func() bool {
		return s.Count("river_job WHERE kind = 'runs.invocation_hold_timeout' AND errors IS NOT NULL") == 1
	}, patience, poll)
}
