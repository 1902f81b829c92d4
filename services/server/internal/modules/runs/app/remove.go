package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// RemoveBefore removes up to limit of the runs that have ended before that time, and reports whether there may be
// more. Their messages stay.
func (s *Service) RemoveBefore(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	old := sqlcgen.LockRunsEndedBeforeParams{Before: before, Fetch: int64(limit)}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (bool, error) {
		runIDs, err := s.queries.LockRunsEndedBefore(ctx, old)
		if err != nil || len(runIDs) == 0 {
			return false, err
		}
		if err := s.remove(ctx, runIDs); err != nil {
			return false, err
		}
		return len(runIDs) == limit, txn.Publish(ctx, lifecycle.RunsExpired{RunIDs: runIDs})
	})
}

// removeWithMessages removes the runs whose trigger or anchor leaves, unless an active run needs one of the messages.
func (s *Service) removeWithMessages(ctx context.Context, messageIDs []ids.ID) error {
	begun, err := s.queries.RunsBegunBy(ctx, messageIDs)
	if err != nil {
		return err
	}
	active, err := s.queries.RunsAwaitingFilesOf(ctx, messageIDs)
	if err != nil {
		return err
	}
	runIDs := make([]ids.ID, len(begun))
	for i, r := range begun {
		if runIDs[i] = r.ID; domain.Active(r.State) {
			active = append(active, r.ID)
		}
	}
	if len(active) > 0 {
		return s.inUse(ctx, ids.Set(active), messageIDs)
	}
	if err := s.deferred.RemoveFollowups(ctx, messageIDs); err != nil {
		return err
	}
	return s.remove(ctx, runIDs)
}

// inUse returns the error that names those of the messages which these runs need.
func (s *Service) inUse(ctx context.Context, runIDs, messageIDs []ids.ID) error {
	var needed []ids.ID
	for _, id := range runIDs {
		r, err := s.lockRow(ctx, id)
		if err != nil {
			return err
		}
		// Without its follow-ups, the end of the run would start another that needs one of them.
		needed = slices.Concat(needed, []ids.ID{r.TriggeringMessageID, r.AnchorMessageID},
			messagesOf(r.AwaitedFiles), messagesWithFilesOf(r.followupsWith(followupWaiting)...))
	}
	return lifecycle.InUseError{MessageIDs: slices.DeleteFunc(ids.Set(needed), func(id ids.ID) bool {
		return !slices.Contains(messageIDs, id)
	})}
}

// remove deletes ended runs with all that is kept of them, but for the numbers that budgets and usage add up.
func (s *Service) remove(ctx context.Context, runIDs []ids.ID) error {
	if len(runIDs) == 0 {
		return nil
	}
	removed, err := s.queries.RemoveRuns(ctx, runIDs)
	if err != nil {
		return err
	}
	var event inbox.RunsRemoved
	for _, r := range removed {
		event.Items = append(event.Items, inbox.ItemKey{PersonID: r.TriggeredBy, ItemID: r.ID})
	}
	if err := s.Keys.Redact(ctx, runIDs...); err != nil {
		return err
	}
	if err := s.Events.Remove(ctx, runIDs); err != nil {
		return err
	}
	return txn.Publish(ctx, event)
}

// unlessGone accepts that a run or its thread has left, for work that then has nothing to do.
func unlessGone(err error) error {
	if errs.Is(err, errs.NotFound) {
		return nil
	}
	return err
}
