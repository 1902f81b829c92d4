package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/modules/audit/adapters/postgres/sqlcgen"
)

// RemoveBefore removes up to limit of the entries from before that time, and reports whether there may be more.
func (l *Log) RemoveBefore(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	removed, err := l.queries.RemoveOldest(ctx, sqlcgen.RemoveOldestParams{Before: before, Batch: int64(limit)})
	return removed > 0, err
}
