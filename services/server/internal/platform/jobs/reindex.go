package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// reindexTimeout outlasts a long backup, and ends before the next round.
const reindexTimeout = 23 * time.Hour

// reindex rebuilds the indexes of the job table, which bloat, at midnight UTC.
//
// It replaces River's own reindexer. A concurrent rebuild waits for every older
// snapshot, such as that of a backup. River gives up after the lock timeout, which
// leaves an invalid index behind, and skips the rebuild for as long as that exists.
type reindex struct{}

// Kind implements Args.
func (reindex) Kind() string { return "jobs.reindex" }

// Next implements river.PeriodicSchedule.
func (reindex) Next(now time.Time) time.Time {
	const day = 24 * time.Hour
	return now.Add(day).Truncate(day)
}

func (r *Runner) registerReindex() {
	Handle(r, Options{Timeout: reindexTimeout}, r.reindex)
	r.schedule(reindex{}, reindex{}, nil)
}

func (r *Runner) reindex(ctx context.Context, _ reindex) error {
	pooled, err := r.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack() // Its settings must not return to the pool.
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, `SET lock_timeout = 0; SET statement_timeout = 0`); err != nil {
		return err
	}
	var leftovers []string
	if err := conn.QueryRow(ctx, `
		SELECT array(SELECT relname::text FROM pg_index JOIN pg_class ON oid = indexrelid
			WHERE indrelid = 'river_job'::regclass AND NOT indisvalid AND relname ~ '_cc(new|old)[0-9]*$')`,
	).Scan(&leftovers); err != nil {
		return err
	}
	for _, name := range leftovers {
		if _, err := conn.Exec(ctx, `DROP INDEX CONCURRENTLY IF EXISTS `+pgx.Identifier{name}.Sanitize()); err != nil {
			return fmt.Errorf("drop what an earlier rebuild has left: %w", err)
		}
	}
	for _, name := range river.ReindexerIndexNamesDefault() {
		if _, err := conn.Exec(ctx, `REINDEX INDEX CONCURRENTLY `+pgx.Identifier{name}.Sanitize()); err != nil {
			return fmt.Errorf("rebuild %s: %w", name, err)
		}
	}
	return nil
}
