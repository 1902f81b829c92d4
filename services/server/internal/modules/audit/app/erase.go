package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/lifecycle"
)

// OnErase takes a person's names out of the entries. What was done stays, under the id of the nameless row.
func (l *Log) OnErase(_ context.Context, e lifecycle.Erase) error {
	e.Later("audit", func(ctx context.Context, _ string) (lifecycle.Window, error) {
		return lifecycle.Window{}, l.queries.EraseNames(ctx, e.PersonID)
	})
	return nil
}
