package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
)

// OnRightsChanged ends the runs that the principals may no longer have.
func (s *Service) OnRightsChanged(ctx context.Context, event authorize.RightsChanged) error {
	return s.endRevoked(ctx, sqlcgen.ActiveRunsInvolvingParams{PrincipalIDs: event.PrincipalIDs})
}

// OnThreadMoved takes the runs of a thread along, and ends one that may not go on there.
func (s *Service) OnThreadMoved(ctx context.Context, event chat.ThreadMoved) error {
	// The update below locks the active run's row. The lock order wants its files first, as the end of a check takes them.
	active, err := s.queries.ActiveRunsIn(ctx, []ids.ID{event.ThreadID})
	if err == nil && len(active) > 0 {
		_, err = s.lockAll(ctx, &run{Run: active[0]})
	}
	if err != nil {
		return err
	}
	move := sqlcgen.MoveRunsParams{ThreadID: event.ThreadID, ChannelID: event.ToChannelID}
	if err := s.queries.MoveRuns(ctx, move); err != nil {
		return err
	}
	return s.endRevoked(ctx, sqlcgen.ActiveRunsInvolvingParams{ThreadID: event.ThreadID})
}

// endRevoked ends those of the selected runs that have lost their rights.
func (s *Service) endRevoked(ctx context.Context, involving sqlcgen.ActiveRunsInvolvingParams) error {
	rows, err := s.queries.ActiveRunsInvolving(ctx, involving)
	if err != nil {
		return err
	}
	var revoked, threadIDs []ids.ID
	for _, row := range rows {
		// Most changes take nothing from a run, and then its threads stay unlocked.
		if reason, err := s.revocationReason(ctx, &run{Run: row}); err != nil {
			return err
		} else if reason != "" {
			revoked, threadIDs = append(revoked, row.ID), append(threadIDs, row.ThreadID, row.TriggerThreadID)
		}
	}
	// The threads are locked in one call. Run by run, a main thread that several share would be locked out of order.
	if _, err := s.ThreadLocker.Lock(ctx, threadIDs...); err != nil {
		return err
	}
	for _, id := range revoked {
		if err := s.withLock(ctx, id, s.endIfRevoked); err != nil {
			return err
		}
	}
	return nil
}
