package txn

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

type commandTag = pgconn.CommandTag

type querier interface {
	Exec(ctx context.Context, sql string, args ...any) (commandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// target returns the transaction of ctx, or the pool outside a unit.
func (db *DB) target(ctx context.Context) (querier, error) {
	if InUnit(ctx) {
		return Tx(ctx)
	}
	return db.pool, nil
}

// Tx returns the transaction of the unit, for a library that needs one.
// Deferred statements are sent first, which keeps all statements in order.
func Tx(ctx context.Context) (pgx.Tx, error) {
	u := mustUnit(ctx)
	return u.tx, u.flush(ctx)
}

func (u *unit) flush(ctx context.Context) error {
	if u.deferred.Len() == 0 {
		return nil
	}
	batch := u.deferred
	u.deferred = pgx.Batch{}
	return u.tx.SendBatch(ctx, &batch).Close()
}

// Exec runs a statement in the unit of ctx, or alone if there is none.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	target, err := db.target(ctx)
	if err != nil {
		return commandTag{}, err
	}
	return target.Exec(ctx, sql, args...)
}

// Query runs a query in the unit of ctx, or alone if there is none.
func (db *DB) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	target, err := db.target(ctx)
	if err != nil {
		return nil, err
	}
	return target.Query(ctx, sql, args...)
}

// QueryRow is Query for at most one row.
func (db *DB) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	target, err := db.target(ctx)
	if err != nil {
		return failedRow{err}
	}
	return target.QueryRow(ctx, sql, args...)
}

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// Deferred is a DB whose Exec only queues the statement. It travels with the
// next statement or the commit, and its error surfaces there.
type Deferred struct{ *DB }

// Exec queues a statement in the unit of ctx. The tag is always empty.
func (Deferred) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	mustUnit(ctx).deferred.Queue(sql, args...)
	return commandTag{}, nil
}
