package database_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	h "example.com/bothy/services/server/test/harness"
	"example.com/bothy/services/server/test/outage"
)

const silenceTimeout = 6 * time.Second

var impatient = h.Configure(func(c *config.Config) {
	c.Database.SilenceTimeout, c.Run.SweepInterval = silenceTimeout, 200*time.Millisecond
})

func TestSilentConnections_AreReplaced(t *testing.T) {
	t.Parallel()
	// Without polling, only a working listener delivers.
	s := newSite(t, h.Live(), impatient, h.Configure(func(c *config.Config) { c.Sync.TailPollInterval = time.Hour }))
	socket := s.Sam.Listen()
	s.postgres.Await("EXISTS (SELECT FROM river_job WHERE kind = 'runs.sweep' AND state = 'completed')")
	silenced := s.postgres.Ask("SELECT now()")
	s.relay.Silence()

	request := h.Text("heather")
	sent := h.Decode[api.Message](served(t, func() *h.Response { return s.Alex.Send(s.Main, request) }))
	require.Equal(t, sent.ID, socket.Next().Event.Resource.ID)
	s.postgres.Await("EXISTS (SELECT FROM search_documents WHERE message_id = '" + sent.ID.String() + "')")
	s.postgres.Await("EXISTS (SELECT FROM river_job WHERE state = 'completed' AND created_at > '" + silenced + "')")
	sent = h.Decode[api.Message](send(t, s.Alex, s.Main))
	require.Equal(t, sent.ID, socket.Next().Event.Resource.ID)
}

// This one goes through TLS, as a connection to a hosted database does.
func TestSilentConnections_EndAStatementWithoutADeadlineAndItsSession(t *testing.T) {
	t.Parallel()
	postgres := outage.StartPostgres(t)
	relay, url := postgres.TLSRelay()
	pool, err := pg.Open(t.Context(), pg.Options{URL: url, SilenceTimeout: silenceTimeout})
	require.NoError(t, err)
	defer pool.Close()
	conn, err := pool.Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(1)")
	require.NoError(t, err)
	relay.Silence()

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.Error(t, conn.Ping(ctx))
	require.NoError(t, ctx.Err())
	postgres.Await("pg_try_advisory_lock(1)")
}

// Only a ping finds out about an idle connection. Its session must not go on counting against max_connections.
func TestSilentConnections_LeaveNoIdleSessionBehind(t *testing.T) {
	t.Parallel()
	postgres := outage.StartPostgres(t)
	relay, url := postgres.Relay()
	pool, err := pg.Open(t.Context(), pg.Options{URL: url, SilenceTimeout: time.Hour})
	require.NoError(t, err)
	defer pool.Close()
	var pid string
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT pg_backend_pid()::text").Scan(&pid))
	postgres.Await("(SELECT state_change < now() - interval '2s' FROM pg_stat_activity WHERE pid = " + pid + ")")
	relay.Silence()

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, pool.Ping(ctx))
	postgres.Await("NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = " + pid + ")")
}

func TestASlowStatementIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	h.NewServer(t, impatient).Exec("SELECT pg_sleep($1)", 1.5*silenceTimeout.Seconds())
}

// To PostgreSQL, a frozen process is a client that neither sends nor reads.
func TestAFrozenNodeLosesItsLocks(t *testing.T) {
	t.Parallel()
	const lock = "BEGIN; UPDATE permission_version SET version = version + 1"
	for name, freeze := range map[string]func(t *testing.T, s *site, conn *pgconn.PgConn){
		"between two statements": func(t *testing.T, _ *site, conn *pgconn.PgConn) {
			require.NoError(t, conn.Exec(t.Context(), lock).Close())
		},
		"within an answer": func(t *testing.T, s *site, conn *pgconn.PgConn) {
			const longAnswer = "SELECT repeat('x', 1000) FROM generate_series(1, 50000)"
			conn.Exec(context.WithoutCancel(t.Context()), lock+"; "+longAnswer)
			s.postgres.Await("EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'ClientWrite')")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, impatient)
			conn, err := s.Node().Pool.Acquire(t.Context())
			require.NoError(t, err)
			frozen := conn.Hijack().PgConn()
			defer frozen.Conn().Close()
			freeze(t, s, frozen)

			served(t, func() *h.Response { return s.Owner.Post(nil, "/grants/%s/revoke", s.SamGrant.ID) }).OK()
			s.Sam.Get("/threads/%s/messages", s.Main).Missing()
		})
	}
}

func TestFrozenPostgreSQL_IsNotReady(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	require.Less(t, s.Config.Database.ReadyTimeout, 2*time.Second)
	thaw := s.postgres.Freeze()
	// The first tries meet open connections, and the later ones have to connect.
	for range 3 {
		require.Equal(t, http.StatusServiceUnavailable, readiness(s.Server, 4*s.Config.Database.ReadyTimeout))
	}
	thaw()
	awaitReadiness(t, s.Server, http.StatusOK)
	send(t, s.Alex, s.Main).OK()
}
