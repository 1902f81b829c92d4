package idempotency

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/platform/idempotency/sqlcgen"
)

// OnErase deletes a person's keys, and drops every other stored answer that refers to them.
func (k *Keys) OnErase(_ context.Context, e lifecycle.Erase) error {
	e.Later("answers", func(ctx context.Context, _ string) (lifecycle.Window, error) {
		return lifecycle.Window{}, k.queries.ErasePerson(ctx, sqlcgen.ErasePersonParams{
			PersonID: e.PersonID, IDAsText: []byte(e.PersonID.String()),
		})
	})
	return nil
}
