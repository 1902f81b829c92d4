package pg

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ourOtherSessions is a FROM clause for the sessions that nameSession has named, but for the one that asks.
const ourOtherSessions = `pg_stat_activity
	WHERE datname = current_database() AND usename = session_user AND pid <> pg_backend_pid()
		AND application_name ~ '^bothy [A-Z2-7]{12}'`

// nameSession gives a session an application_name of its own, such as "bothy
// 7KQ2M4XAB3CD", followed by the name from the URL. Unlike the process id, that
// name ends when a pooler takes the session back.
func nameSession(ctx context.Context, conn *pgconn.PgConn, givenName string) error {
	name := strings.TrimSpace("bothy " + rand.Text()[:12] + " " + givenName)
	result := conn.ExecParams(ctx, `SELECT set_config('application_name', $1, false)`,
		[][]byte{[]byte(name)}, nil, nil, nil).Read()
	if watched := watchedOf(conn.Conn()); watched != nil && result.Err == nil {
		// The server shortens a long name, and replaces what is not ASCII.
		watched.session.Store(new(string(result.Rows[0][0])))
	}
	return result.Err
}

// configureSession pins synchronous_commit even where it is on, so that a
// later reload of the server's settings cannot make an answered write
// undurable. Every value but off flushes locally, and is the operator's choice.
//
// A prepared statement keeps its plan. One that was made while a table was
// nearly empty would scan that table as it grows, so scans are a last resort.
// Their high cost would then start the JIT compiler, which no query here repays.
//
// The details and the parameters of an error can quote what people wrote, so
// they stay out of the server's log as far as the role may decide that.
func configureSession(ctx context.Context, conn *pgx.Conn, options Options) error {
	_, err := conn.Exec(ctx, `
		SELECT set_config('lock_timeout', $1, false),
		       set_config('idle_in_transaction_session_timeout', $2, false),
		       set_config('TimeZone', 'UTC', false),
		       set_config('enable_seqscan', 'off', false),
		       set_config('jit', 'off', false),
		       set_config('log_parameter_max_length_on_error', '0', false),
		       CASE WHEN has_parameter_privilege('log_error_verbosity', 'SET')
		            THEN set_config('log_error_verbosity', 'terse', false) END,
		       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`,
		milliseconds(options.LockTimeout), milliseconds(options.SilenceTimeout))
	return err
}

// milliseconds rounds up, because zero turns a limit off.
func milliseconds(limit time.Duration) string {
	return strconv.FormatInt((limit + time.Millisecond - 1).Milliseconds(), 10)
}

// UsedByOthers reports whether Bothy has a session on the database besides conn.
// The idle sessions that a pooler keeps do not count.
func UsedByOthers(ctx context.Context, conn *pgx.Conn) (used bool, err error) {
	err = conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+ourOtherSessions+`)`).Scan(&used)
	return used, err
}

// EndStalledSessions ends the transactions of Bothy's processes that hold row
// locks and have stopped in the middle of sending a statement or reading its
// result, longer ago than limit. It returns their number. PostgreSQL's own
// idle_in_transaction_session_timeout sees only a stop between two statements.
func EndStalledSessions(ctx context.Context, pool *pgxpool.Pool, limit time.Duration) (int64, error) {
	ended, err := pool.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM `+ourOtherSessions+`
			AND backend_xid IS NOT NULL AND state = 'active' AND wait_event_type = 'Client'
			AND state_change < now() - $1::interval`, limit)
	return ended.RowsAffected(), err
}
