package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
)

// CountFilesOf implements files.Counter.
func (s *Service) CountFilesOf(ctx context.Context, personID ids.ID) (int64, error) {
	return s.queries.CountSharedFilesOf(ctx, personID)
}

// OnErase deletes a person's pictures and what they have uploaded and not sent. A file on a message shares the fate of
// that message, and the logo belongs to the instance.
func (s *Service) OnErase(_ context.Context, e lifecycle.Erase) error {
	e.Later("uploads", func(ctx context.Context, position string) (lifecycle.Window, error) {
		found, err := s.queries.UnsharedFilesOf(ctx, sqlcgen.UnsharedFilesOfParams{
			PersonID: e.PersonID, After: lifecycle.After(position), Max: lifecycle.WindowChanges,
		})
		if err != nil {
			return lifecycle.Window{}, err
		}
		locked, err := s.lockAll(ctx, found...)
		if err != nil {
			return lifecycle.Window{}, err
		}
		// An import may have attached one while this waited for its lock.
		unsent := slices.DeleteFunc(locked, record.attached)
		return lifecycle.WindowOf(lifecycle.UpTo(nil), found), s.remove(ctx, unsent...)
	})
	return nil
}
