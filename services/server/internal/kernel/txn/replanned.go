package txn

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// planAnew lasts until the end of its batch, which is one transaction.
const planAnew = "SELECT set_config('plan_cache_mode', 'force_custom_plan', true)"

// Replanned is a DB for lists with optional filters: PostgreSQL plans each of
// their queries for its arguments. Otherwise it may keep one plan for all
// arguments, in which a condition such as "$1 IS NULL OR state = $1" can use no
// index. Planning costs about as much as reading a page, so nothing else should
// use it. Inside a unit of work or a step it is the plain DB.
type Replanned struct{ *DB }

// Query runs a query that is planned for args.
func (r Replanned) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return rowsOf(r.send(ctx, sql, args))
}

// QueryRow is Query for at most one row.
func (r Replanned) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	results, err := r.send(ctx, sql, args)
	return batchRow{results, err}
}

func (r Replanned) send(ctx context.Context, sql string, args []any) (pgx.BatchResults, error) {
	if InUnit(ctx) || IsStep(ctx) {
		return r.DB.send(ctx, sql, args)
	}
	conn, release, err := r.acquire(ctx)
	if err != nil {
		return nil, err
	}
	var batch pgx.Batch
	batch.Queue(planAnew)
	batch.Queue(sql, args...)
	results := conn.SendBatch(ctx, &batch)
	_, _ = results.Exec() // The batch returns an error from every later call too.
	return pooledResults{results, release}, nil
}
