package harness

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
)

// Scalar returns the one value of a query.
func Scalar[T any](s *Server, query string, args ...any) (value T) {
	s.T.Helper()
	require.NoError(s.T, s.Pool.QueryRow(s.T.Context(), query, args...).Scan(&value))
	return value
}

// Count returns the number of rows that a FROM clause gives.
func (s *Server) Count(from string, args ...any) int {
	s.T.Helper()
	return Scalar[int](s, "SELECT count(*) FROM "+from, args...)
}

// Exec runs a statement.
func (s *Server) Exec(statement string, args ...any) {
	s.T.Helper()
	_, err := s.Pool.Exec(s.T.Context(), statement, args...)
	require.NoError(s.T, err)
}

// Dump returns every row of every table as text.
func (s *Server) Dump() (dump string) {
	for _, table := range Scalar[[]string](s, "SELECT array_agg(quote_ident(tablename)) FROM pg_tables WHERE schemaname = 'public'") {
		dump += Scalar[string](s, "SELECT coalesce(string_agg(t::text, E'\n'), '') FROM "+table+" t")
	}
	// A bytea column shows as hex, where no search for a text would find it.
	return dump + Scalar[string](s,
		"SELECT coalesce(string_agg(convert_from(body, 'UTF8'), E'\n'), '') FROM idempotency_keys")
}

// Head returns the seq of the newest event.
func (s *Server) Head() int64 { return Scalar[int64](s, "SELECT last_seq FROM event_counter") }

// Logged returns the events after a seq, whoever may read them.
func (s *Server) Logged(after int64) (events []api.Event) {
	page, err := s.Events.Read(s.T.Context(), eventlog.Range{After: after, UpTo: s.Head(), Limit: 1 << 20})
	require.NoError(s.T, err)
	for _, record := range page.Records {
		events = append(events, record.Event)
	}
	return events
}

// TryJobs performs each job that is due by the test's clock, and those that
// they queue. One that fails stays queued and its error is returned.
func (s *Server) TryJobs() (failures error) {
	ctx := s.T.Context()
	failed := []int64{}
	for {
		var job rivertype.JobRow
		err := s.Pool.QueryRow(ctx, `
			UPDATE river_job SET state = 'running' WHERE id = (
				SELECT id FROM river_job WHERE (state = 'available' OR state = 'scheduled' AND scheduled_at <= $1) AND id <> ALL($2)
				ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING id, kind, args`, s.Clock.Now(), failed).Scan(&job.ID, &job.Kind, &job.EncodedArgs)
		if errors.Is(err, pgx.ErrNoRows) {
			return failures
		}
		require.NoError(s.T, err)
		err = s.Jobs.Perform(ctx, &job)
		if snooze, ok := errors.AsType[*rivertype.JobSnoozeError](err); ok {
			s.Exec("UPDATE river_job SET state = 'scheduled', scheduled_at = $2 WHERE id = $1",
				job.ID, s.Clock.Now().Add(snooze.Duration))
		} else if err != nil {
			failed, failures = append(failed, job.ID), errors.Join(failures, err)
			s.Exec("UPDATE river_job SET state = 'available' WHERE id = $1", job.ID)
		} else {
			s.Exec("DELETE FROM river_job WHERE id = $1", job.ID)
		}
	}
}

// RunJobs is TryJobs for jobs that must all succeed.
func (s *Server) RunJobs() {
	s.T.Helper()
	require.NoError(s.T, s.TryJobs())
}

// RunPeriodic performs one round of the periodic job of that kind.
func (s *Server) RunPeriodic(kind string) {
	s.T.Helper()
	require.NoError(s.T, s.Jobs.Perform(s.T.Context(), &rivertype.JobRow{Kind: kind, EncodedArgs: []byte("{}")}))
}

// Pass moves the clock while the server is up, and deals with the runs and jobs that are then due.
func (s *Server) Pass(d time.Duration) {
	s.T.Helper()
	s.Time.Advance(d)
	require.NoError(s.T, s.Heartbeat(s.T.Context()))
	s.RunPeriodic("runs.sweep")
	s.RunJobs()
}

// Hold runs a statement in a transaction that keeps its locks until release is called or the test ends.
func (s *Server) Hold(statement string, args ...any) (release func()) {
	s.T.Helper()
	tx, err := s.Pool.Begin(s.T.Context())
	require.NoError(s.T, err)
	s.T.Cleanup(func() { _ = tx.Rollback(s.T.Context()) }) // Otherwise a failed test could not close the pool.
	_, err = tx.Exec(s.T.Context(), "SET LOCAL idle_in_transaction_session_timeout = 0")
	require.NoError(s.T, err)
	_, err = tx.Exec(s.T.Context(), statement, args...)
	require.NoError(s.T, err)
	return func() { require.NoError(s.T, tx.Rollback(s.T.Context())) }
}

// AwaitLockWaits returns once that many statements wait for a lock.
func (s *Server) AwaitLockWaits(n int) {
	s.T.Helper()
	require.Eventually(s.T, func() bool {
		return s.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") >= n
	}, time.Minute, time.Millisecond)
}
