package platform_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
)

func TestUnitOfWork_RerunsAfterADeadlock(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE TABLE pair AS SELECT generate_series(0, 1) AS id, 0 AS n")
	var attempts atomic.Int64
	var units, bothLocked sync.WaitGroup
	bothLocked.Add(2)
	for i := range 2 {
		meet := sync.OnceFunc(func() {
			bothLocked.Done()
			bothLocked.Wait()
		})
		units.Go(func() {
			assert.NoError(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
				attempts.Add(1)
				if _, err := s.DB.Exec(ctx, "UPDATE pair SET n = n + 1 WHERE id = $1", i); err != nil {
					return err
				}
				meet()
				_, err := s.DB.Exec(ctx, "UPDATE pair SET n = n + 1 WHERE id = $1", 1-i)
				return err
			}))
		})
	}
	units.Wait()
	assert.GreaterOrEqual(t, attempts.Load(), int64(3))
	assert.Equal(t, 2, s.Count("pair WHERE n = 2"))
}

func TestUnitOfWork_NeverReportsARolledBackCommit(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	var hooks []string
	err := s.DB.Run(t.Context(), func(ctx context.Context) error {
		txn.AfterCommit(ctx, func(context.Context) { hooks = append(hooks, "committed") })
		txn.Outside(ctx, func(context.Context) { hooks = append(hooks, "ended") })
		_, _ = s.DB.Exec(ctx, "SELECT 1/0")
		return nil
	})
	assert.Error(t, err)
	assert.Equal(t, []string{"ended"}, hooks)
}

func TestUnitOfWork_DeferredStatementsKeepTheirOrderAndTheirErrors(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE TABLE once (id int PRIMARY KEY)")
	insert := func(ctx context.Context) {
		_, _ = txn.Deferred{}.Exec(ctx, "-- name: Insert :exec\nINSERT INTO once VALUES (1)")
	}
	err := s.DB.Run(t.Context(), func(ctx context.Context) error {
		var n int
		assert.ErrorIs(t, s.DB.QueryRow(ctx, "SELECT id FROM once").Scan(&n), pgx.ErrNoRows)
		insert(ctx)
		assert.NoError(t, s.DB.QueryRow(ctx, "SELECT count(*) FROM once").Scan(&n))
		assert.Equal(t, 1, n)
		insert(ctx)
		return s.DB.QueryRow(ctx, "SELECT count(*) FROM once").Scan(&n)
	})
	assert.True(t, txn.Violates(err, "once_pkey"), err)
	assert.Zero(t, s.Count("once"))
}

func TestUnitOfWork_OnlyAQueryWithoutAResultCanBeDeferred(t *testing.T) {
	t.Parallel()
	assert.NoError(t, h.NewServer(t).DB.Run(t.Context(), func(ctx context.Context) error {
		var deferred txn.Deferred
		assert.Panics(t, func() { _, _ = deferred.Exec(ctx, "-- name: Remove :execrows\nSELECT") })
		assert.Panics(t, func() { _, _ = deferred.Exec(ctx, "SELECT") })
		assert.Panics(t, func() { _, _ = deferred.Query(ctx, "-- name: List :many\nSELECT") })
		assert.Panics(t, func() { deferred.QueryRow(ctx, "-- name: Get :one\nSELECT") })
		_, err := deferred.Exec(ctx, "-- name: Nothing :exec\nSELECT")
		return err
	}))
}

func TestSubscribersRunInLockOrder(t *testing.T) {
	t.Parallel()
	assert.Equal(t, map[string][]string{
		"identity.GroupDeleted": {"authz.OnGroupDeleted"},
		"authorize.RightsChanged": {
			"authz.OnRightsChanged", "chat.OnRightsChanged", "automations.OnRightsChanged", "runs.OnRightsChanged",
		},
		"messaging.MessagePosted": {"runs.OnMessagePosted"},
		"lifecycle.Delete": {
			"search.OnDelete",
			"runs.OnDelete",
			"automations.OnDelete",
			"importer.OnDelete",
			"inbox.OnDelete",
			"lifecycle.OnDelete",
		},
		"inbox.RunsRemoved":          {"inbox.OnRunsRemoved"},
		"lifecycle.RunsExpired":      {"lifecycle.OnRunsExpired"},
		"chat.PeriodShortened":       {"lifecycle.OnPeriodShortened"},
		"messaging.MessagesImported": {"search.OnMessagesImported", "inbox.FollowImported"},
		"chat.ThreadMoved": {
			"messaging.OnThreadMoved",
			"search.OnThreadMoved",
			"files.OnThreadMoved",
			"runs.OnThreadMoved",
		},
		"files.Unserved":        {"lifecycle.OnUnserved"},
		"files.FileFinalized":   {"runs.OnFileFinalized"},
		"files.FileTextSettled": {"runs.OnFileTextSettled"},
		"lifecycle.Export": {
			"identity.OnExport", "automations.OnExport", "inbox.OnExport", "notify.OnExport", "savedtexts.OnExport",
			"audit.OnExport", "authz.OnExport", "chat.OnExport", "files.OnExport", "messaging.OnExport",
			"runs.OnExport", "lifecycle.OnExport",
		},
		"lifecycle.Erase": {
			"identity.OnErase", "authz.OnErase", "automations.OnErase", "importer.OnErase", "files.OnErase",
			"chat.OnErase", "runs.OnErase", "messaging.OnErase", "inbox.OnErase", "notify.OnErase",
			"savedtexts.OnErase", "lifecycle.OnErase", "audit.OnErase", "idempotency.OnErase", "eventlog.OnErase",
		},
		"chat.ChannelCreated": {"inbox.OnChannelCreated"},
	}, h.NewServer(t).DB.Subscriptions())
}

func TestDatabaseAwayGives503AndThenServesAgain(t *testing.T) {
	t.Parallel()
	w := h.New(t, h.Configure(func(c *config.Config) { c.Database.LockTimeout = time.Hour }))
	release := w.Hold("SELECT FROM event_counter FOR UPDATE")
	request, answer := h.Text("hello"), make(chan *h.Response)
	go func() { answer <- w.Alex.Send(w.Main, request) }()
	w.AwaitLockWaits(1)
	w.Exec(
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
	)
	refused := <-answer
	refused.Refused(http.StatusServiceUnavailable, "unavailable")
	assert.Equal(t, "5", refused.Header.Get("Retry-After"))
	release()
	assert.EqualValues(t, 1, h.Decode[api.Message](w.Alex.Send(w.Main, request).Is(http.StatusCreated)).ThreadSeq)
}

func TestUnitOfWork_AnOptimisticAttemptIsFollowedByOneThatIsNot(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	attempts := func(statement string) (optimistic []bool, err error) {
		err = s.DB.Run(t.Context(), func(ctx context.Context) error {
			optimistic = append(optimistic, txn.Optimistic(ctx))
			_, err := s.DB.Exec(ctx, statement)
			return err
		})
		return optimistic, err
	}
	optimistic, err := attempts("SELECT 1")
	assert.NoError(t, err)
	assert.Equal(t, []bool{true}, optimistic)

	optimistic, err = attempts("SELECT 1/0")
	assert.ErrorContains(t, err, "division by zero")
	assert.Equal(t, []bool{true, false}, optimistic)

	optimistic, err = attempts("DO $$ BEGIN RAISE disk_full; END $$")
	assert.True(t, txn.DiskFull(err))
	assert.Equal(t, []bool{true}, optimistic, "reading first would not have helped")
}

func TestUnitOfWork_BulkWorkMayScanAndLeavesNoPlanBehind(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	s.Exec("CREATE TABLE numbers (n int PRIMARY KEY, note text)")
	s.Exec("INSERT INTO numbers SELECT generate_series(1, 100), ''")
	s.Exec("ANALYZE numbers")
	db := txn.New(singleConnection(t, s), 0)
	_, err := db.Exec(t.Context(), "PREPARE notes AS SELECT note FROM numbers WHERE n > $1")
	require.NoError(t, err)
	var plan string
	explain := func(ctx context.Context) error { return db.QueryRow(ctx, "EXPLAIN EXECUTE notes(0)").Scan(&plan) }

	for range 10 { // PostgreSQL considers keeping a plan after five calls
		require.NoError(t, db.RunBulk(t.Context(), explain))
		assert.Contains(t, plan, "Seq Scan")
	}
	require.NoError(t, db.Run(t.Context(), explain))
	assert.NotContains(t, plan, "Seq Scan")
	require.NoError(t, db.RunBulk(t.Context(), explain))
	assert.Contains(t, plan, "Seq Scan")
}

func singleConnection(t *testing.T, s *h.Server) *pgxpool.Pool {
	pool, err := pg.Open(t.Context(), pg.Options{URL: s.Config.Database.URL, MaxConns: 1})
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestUnit_RunsEveryHookOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	event := eventlog.Event{
		Type: api.EventTypeAccessChanged, Resource: api.EventResource{Kind: "principal", ID: ids.New()},
		Receive: authorize.EventsRead, Payload: h.Object{},
	}
	appendEvent := func(ctx context.Context) error { return s.Events.Append(ctx, event) }
	head := s.Head()
	require.NoError(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		txn.BeforeCommit(ctx, appendEvent)
		return nil
	}))
	assert.Equal(t, head+1, s.Head(), "an event that a hook appends is written")

	assert.Panics(t, func() {
		_ = s.DB.Run(t.Context(), func(ctx context.Context) error {
			s.Events.AtCommit(ctx, appendEvent)
			return nil
		})
	}, "an event after the log has been written would be lost")
}
