package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
)

// OnErase removes, if a person's messages go, the progress of each run that they started or spoke in, because its
// steps and text can repeat their words. The runs that they started have ended when they were disabled.
func (s *Service) OnErase(_ context.Context, e lifecycle.Erase) error {
	if e.Messages {
		e.Later(lifecycle.Sweep{Name: "runs", Next: func(ctx context.Context, position string) (lifecycle.Window, error) {
			return s.eraseHeard(ctx, e.PersonID, lifecycle.After(position))
		}})
	}
	return nil
}

func (s *Service) eraseHeard(ctx context.Context, personID, after ids.ID) (none lifecycle.Window, err error) {
	end, err := s.queries.RunWindowEnd(ctx, sqlcgen.RunWindowEndParams{After: after, Max: lifecycle.WindowRows})
	if err != nil || len(end) == 0 {
		return none, err
	}
	found, err := s.queries.RunsThatHeard(ctx, sqlcgen.RunsThatHeardParams{
		PersonID: personID, After: after, UpTo: end[0], Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return none, err
	}
	var runIDs, threadIDs []ids.ID
	for _, row := range found {
		runIDs, threadIDs = append(runIDs, row.ID), append(threadIDs, row.ThreadID, row.TriggerThreadID)
	}
	// Run by run, a main thread that several share would be locked out of order.
	if _, err := s.ThreadLocker.Lock(ctx, threadIDs...); err != nil {
		return none, err
	}
	for _, id := range runIDs {
		if err := s.withLock(ctx, id, func(ctx context.Context, r *run) error {
			if err := s.eraseDetail(ctx, r); err != nil {
				return err
			}
			return s.eraseProgress(ctx, r)
		}); err != nil {
			return none, err
		}
	}
	return lifecycle.WindowOf(end[0], runIDs), nil
}
