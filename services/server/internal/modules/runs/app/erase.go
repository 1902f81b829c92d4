package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// OnErase removes, if a person's messages go, the progress of each run that they started or spoke in, because its
// steps and text can repeat their words. The runs that they started have ended when they were disabled.
func (s *Service) OnErase(_ context.Context, e lifecycle.Erase) error {
	if e.Messages {
		e.Later("runs", func(ctx context.Context, position string) (lifecycle.Window, error) {
			return s.eraseHeard(ctx, e.PersonID, lifecycle.After(position))
		})
	}
	return nil
}

func (s *Service) eraseHeard(ctx context.Context, personID, after ids.ID) (none lifecycle.Window, err error) {
	end, err := s.queries.RunWindowEnd(ctx, sqlcgen.RunWindowEndParams{After: after, Max: lifecycle.WindowRows})
	if err != nil {
		return none, err
	}
	runIDs, err := s.queries.RunsThatHeard(ctx, sqlcgen.RunsThatHeardParams{
		PersonID: personID, After: after, UpTo: lifecycle.UpTo(end), Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return none, err
	}
	if err := s.endHeard(ctx, runIDs); err != nil {
		return none, err
	}
	return lifecycle.WindowOf(lifecycle.UpTo(end), runIDs), s.eraseReports(ctx, runIDs)
}

// endHeard ends those of the runs that are active. Their agents would report the person's words again, and a watcher
// cannot be told to take text back.
func (s *Service) endHeard(ctx context.Context, runIDs []ids.ID) error {
	active, err := s.queries.ActiveAmong(ctx, runIDs)
	if err != nil {
		return err
	}
	for _, id := range active {
		if err := s.withLock(ctx, id, func(ctx context.Context, r *run) error {
			return s.end(ctx, r, api.RunStateFailed, domain.AccessRevoked)
		}); err != nil {
			return err
		}
	}
	return nil
}
