package pg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// MinMajor is the oldest PostgreSQL that Bothy runs on.
const MinMajor = 15

const (
	// poolerRounds repeats the test for a pooler, since other clients of the pooler can upset one round.
	poolerRounds = 4
	// readOnlyLifetime is how long a read-only session is used.
	readOnlyLifetime = time.Second
	connectedAtKey   = "connected at"
	// tooManyConnections is a SQLSTATE.
	tooManyConnections = "53300"
)

var errSharedSessions = errors.New("a connection pooler in transaction or statement mode is in between, " +
	"and Bothy needs sessions of its own for LISTEN, locks and prepared statements: " +
	"connect directly, or set pool_mode = session")

// checkServerAndPooler checks that the server is fit for Bothy. It leaves nothing behind
// in the session, not even a prepared statement, because others may share that.
func checkServerAndPooler(ctx context.Context, config *pgx.ConnConfig) error {
	config = config.Copy()
	config.DefaultQueryExecMode, config.Tracer = pgx.QueryExecModeSimpleProtocol, nil
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var version int
	var encoding string
	var pid uint32
	if err := conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int, current_setting('server_encoding'), pg_backend_pid()`,
	).Scan(&version, &encoding, &pid); err != nil {
		return err
	}
	if err := checkServer(version/10000, encoding); err != nil {
		return err
	}
	// A pooler makes up the process id that it tells its client.
	if pid == conn.PgConn().PID() {
		return nil
	}
	return requireOwnSession(ctx, conn, pid)
}

func checkServer(major int, encoding string) error {
	if major < MinMajor {
		return fmt.Errorf("the server is PostgreSQL %d, and Bothy needs %d or newer", major, MinMajor)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s, and Bothy needs UTF-8: "+
			"create it with ENCODING 'UTF8' TEMPLATE template0", encoding)
	}
	return nil
}

// requireOwnSession fails unless conn keeps the session pid to itself. A pooler that shares
// sessions either gives conn another one next time, or gives this one to a second client.
func requireOwnSession(ctx context.Context, conn *pgx.Conn, pid uint32) error {
	second, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer func() { _ = second.Close(ctx) }()
	for range poolerRounds {
		for _, client := range []*pgx.Conn{conn, conn, second} {
			var current uint32
			if err := client.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&current); err != nil {
				return err
			}
			if (current == pid) != (client == conn) {
				return errSharedSessions
			}
		}
	}
	return nil
}

// requirePrimary makes pgx pass over a standby, which may lack the latest
// revocations, and try the next host of the URL.
func requirePrimary(config *pgx.ConnConfig) {
	fromURL := config.ValidateConnect
	config.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		if err := pgconn.ValidateConnectTargetSessionAttrsPrimary(ctx, conn); err != nil || fromURL == nil {
			return err
		}
		return fromURL(ctx, conn)
	}
}

// keepUnlessReadOnly has the pool replace read-only sessions, because one that
// got the setting from its database or role keeps it after it has been lifted.
func keepUnlessReadOnly(_ context.Context, conn *pgx.Conn) (bool, error) {
	if conn.PgConn().ParameterStatus("default_transaction_read_only") != "on" {
		return true, nil
	}
	connectedAt, _ := conn.PgConn().CustomData()[connectedAtKey].(time.Time)
	return time.Since(connectedAt) < readOnlyLifetime, nil
}

func hasState(err error, state string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == state
}
