package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// InterruptAll fails every active run and returns how many there were. It is
// for a restore: any of them, even a queued one, may have been executed after
// the backup was taken.
func (s *Service) InterruptAll(ctx context.Context) (int, error) {
	active, err := s.queries.AllActiveRuns(ctx)
	if err != nil {
		return 0, err
	}
	for _, id := range active {
		if err := s.withLock(ctx, id, s.interrupt); err != nil {
			return 0, err
		}
	}
	return len(active), nil
}

// interrupt fails the waiting follow-ups too. Their follow-on run may have been executed as well.
func (s *Service) interrupt(ctx context.Context, r *run) error {
	waiting := messageIDs(r.followupsWith(followupWaiting))
	if err := s.setTriggerStates(ctx, waiting, api.TriggerStateFailed, domain.Interrupted); err != nil {
		return err
	}
	r.followups = slices.DeleteFunc(
		r.followups,
		func(f sqlcgen.RunFollowup) bool { return f.Status == followupWaiting },
	)
	return s.end(ctx, r, api.RunStateFailed, domain.Interrupted)
}
