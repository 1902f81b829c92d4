package txn

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// checkedKey marks a connection that has passed the check of a DB.
const checkedKey = "txn: checked"

// checkingKey carries the connection that is being checked.
type checkingKey struct{}

// CheckConnections makes check run before the first use of each connection. All
// queries and units of work with its context use that connection. If it fails,
// so does whoever wanted the connection. It is set before the first unit runs.
func (db *DB) CheckConnections(check func(ctx context.Context) error) { db.check = check }

// Recheck runs the check of CheckConnections again, on one connection.
func (db *DB) Recheck(ctx context.Context) error {
	conn, release, err := db.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return db.runCheck(ctx, conn)
}

// Reconnect replaces every connection. One that is in use ends with that use.
func (db *DB) Reconnect() { db.pool.Reset() }

// acquire is the only way to a connection, so that none is used unchecked.
func (db *DB) acquire(ctx context.Context) (_ *pgx.Conn, release func(), _ error) {
	if conn, checking := ctx.Value(checkingKey{}).(*pgx.Conn); checking {
		return conn, func() {}, nil
	}
	pooled, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("acquire connection: %w", err)
	}
	conn := pooled.Conn()
	if db.check != nil && conn.PgConn().CustomData()[checkedKey] != db {
		if err := db.runCheck(ctx, conn); err != nil {
			pooled.Release()
			return nil, nil, err
		}
	}
	return conn, pooled.Release, nil
}

func (db *DB) runCheck(ctx context.Context, conn *pgx.Conn) error {
	marks := conn.PgConn().CustomData()
	delete(marks, checkedKey)
	// The check gets none of the values of the caller, which is just the first to need the connection.
	if err := db.check(context.WithValue(withoutValues{ctx}, checkingKey{}, conn)); err != nil {
		return err
	}
	marks[checkedKey] = db
	return nil
}

// withoutValues keeps only the deadline and the cancellation of a context.
type withoutValues struct{ context.Context }

// Value implements context.Context.
func (withoutValues) Value(any) any { return nil }
