package txn

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Tx returns the transaction of the unit, for a library that needs one. It
// must not be ended, nor kept beyond that call.
func Tx(ctx context.Context) (pgx.Tx, error) {
	u := mustUnit(ctx)
	if err := u.flush(ctx); err != nil {
		return nil, err
	}
	// The transaction has begun, and pgx makes a Tx only by sending a statement.
	return u.conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: "SELECT"})
}

// flush sends the deferred statements.
func (u *unit) flush(ctx context.Context) error {
	if u.deferred.Len() == 0 {
		return nil
	}
	batch := u.deferred
	u.deferred = pgx.Batch{}
	return u.conn.SendBatch(ctx, &batch).Close()
}

// send sends the deferred statements and one more in a single round trip. The
// next of the results that it returns is that statement's.
func (u *unit) send(ctx context.Context, sql string, args []any) pgx.BatchResults {
	batch := u.deferred
	u.deferred = pgx.Batch{}
	batch.Queue(sql, args...)
	results := u.conn.SendBatch(ctx, &batch)
	for range batch.Len() - 1 {
		if _, err := results.Exec(); err != nil {
			u.failPipeline(err) // the batch returns it from every later call
			break
		}
	}
	return results
}

// failPipeline records that a pipeline has failed. BEGIN may have been part of
// it, so it is queued again: if the caller ignores the error, its next statement
// must not run outside a transaction and commit by itself.
func (u *unit) failPipeline(err error) {
	u.pipelineErr = err
	u.deferred.Queue(begin)
}

// send sends a statement as part of the step or the unit of ctx, or alone if there is neither.
func (db *DB) send(ctx context.Context, sql string, args []any) (pgx.BatchResults, error) {
	if s := stepOf(ctx); s != nil {
		return s.send(sql, args)
	}
	if u := unitOf(ctx); u != nil {
		return u.send(ctx, sql, args), nil
	}
	conn, release, err := db.acquire(ctx)
	if err != nil {
		return nil, err
	}
	var batch pgx.Batch
	batch.Queue(sql, args...)
	return pooledResults{conn.SendBatch(ctx, &batch), release}, nil
}

// pooledResults give their connection back to the pool once they are closed.
type pooledResults struct {
	pgx.BatchResults
	release func()
}

// Close implements pgx.BatchResults.
func (r pooledResults) Close() error {
	defer r.release()
	return r.BatchResults.Close()
}

// Exec runs a statement in the unit of ctx, or alone if there is none.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	results, err := db.send(ctx, sql, args)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	tag, err := results.Exec()
	return tag, cmp.Or(results.Close(), err)
}

// Query runs a query in the unit of ctx, or alone if there is none.
func (db *DB) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return rowsOf(db.send(ctx, sql, args))
}

// rowsOf returns the rows of the statement that send has sent.
func rowsOf(results pgx.BatchResults, err error) (pgx.Rows, error) {
	if err != nil {
		return nil, err
	}
	rows, err := results.Query()
	if err != nil {
		_ = results.Close()
		return nil, err
	}
	return &batchRows{Rows: rows, results: results}, nil
}

// batchRows frees the connection as soon as its rows are read or closed.
type batchRows struct {
	pgx.Rows
	results  pgx.BatchResults
	closeErr error
}

func (r *batchRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *batchRows) Close() {
	if r.results != nil {
		r.Rows.Close()
		r.results, r.closeErr = nil, r.results.Close()
	}
}

func (r *batchRows) Err() error {
	if err := r.Rows.Err(); err != nil {
		return err
	}
	return r.closeErr
}

// QueryRow is Query for at most one row.
func (db *DB) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	results, err := db.send(ctx, sql, args)
	return batchRow{results, err}
}

type batchRow struct {
	results pgx.BatchResults
	err     error
}

func (r batchRow) Scan(into ...any) error {
	if r.err != nil {
		return r.err
	}
	err := r.results.QueryRow().Scan(into...)
	if closeErr := r.results.Close(); closeErr != nil {
		return closeErr
	}
	return err
}
