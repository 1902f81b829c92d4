package app

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// OnDelete ends the runs that have lost their trigger or their anchor, erases what they have said about the messages,
// and lets no run wait for their files any longer. If the rows of the messages leave, so do those of the runs.
func (s *Service) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	messageIDs := event.MessageIDs()
	if event.RemovesRows {
		return s.removeWithMessages(ctx, messageIDs)
	}
	threadIDs, err := s.queries.ThreadsOfRunsTriggeredBy(ctx, messageIDs)
	if err != nil {
		return err
	}
	// Under these locks no run hands off to another, which the query below would miss.
	if _, err := s.ThreadLocker.Lock(ctx, threadIDs...); unlessGone(err) != nil {
		return err
	}
	for _, m := range event.Messages {
		threadIDs = append(threadIDs, m.ThreadID)
	}
	active, err := s.queries.ActiveRunsTouching(ctx, sqlcgen.ActiveRunsTouchingParams{
		MessageIDs: messageIDs, ThreadIDs: ids.Set(threadIDs),
	})
	if err != nil {
		return err
	}
	for _, touched := range active {
		if err := s.withLock(ctx, touched.ID, func(ctx context.Context, r *run) error {
			return s.goOnWithout(ctx, r, messageIDs, touched.TakenBack)
		}); err != nil {
			return err
		}
	}
	if err := s.eraseWhatWasSaid(ctx, messageIDs); err != nil {
		return err
	}
	// This comes last, so that a run which has lost its trigger is not invoked first.
	awaiting, err := s.queries.RunsAwaitingFilesOf(ctx, messageIDs)
	if err != nil {
		return err
	}
	return s.reviewHolds(ctx, awaiting)
}

// goOnWithout applies the deletion of messages to a locked, active run. Whoever takes back a request also takes back
// what was handed off for it, which is what takenBack says.
func (s *Service) goOnWithout(ctx context.Context, r *run, deletedIDs []ids.ID, takenBack bool) error {
	// The follow-ups come first, or the end of this run would start another for a deleted one.
	for i := range r.followups {
		if f := &r.followups[i]; f.Status != followupAbsorbed && slices.Contains(deletedIDs, f.MessageID) {
			if err := s.dropFollowup(ctx, r, f); err != nil {
				return err
			}
		}
	}
	switch {
	case takenBack, slices.Contains(deletedIDs, r.TriggeringMessageID):
		return s.end(ctx, r, api.RunStateCancelled, domain.TriggerDeleted)
	case slices.Contains(deletedIDs, r.AnchorMessageID):
		return s.end(ctx, r, api.RunStateCancelled, domain.AnchorDeleted)
	case r.State == api.RunStateWaitingInput && slices.Contains(deletedIDs, r.InputMessageID):
		return s.resumeUnanswered(ctx, r, api.RunInputStateWithdrawn)
	}
	return nil
}

// dropFollowup lets neither this run nor the next answer a follow-up that has been deleted.
func (s *Service) dropFollowup(ctx context.Context, r *run, f *sqlcgen.RunFollowup) error {
	if f.Held {
		r.endHoldOf(f)
		if err := s.reviewHold(ctx, r); err != nil {
			return err
		}
	}
	f.Status, f.EarlierMessageIDs = followupAbsorbed, nil
	if err := s.deferred.SaveFollowup(ctx, sqlcgen.SaveFollowupParams(*f)); err != nil {
		return err
	}
	return s.Writer.SetTriggerState(ctx, f.MessageID, api.TriggerStateCancelled, domain.TriggerDeleted)
}

// eraseWhatWasSaid removes the detail of a run with its trigger, and all that it has reported with its anchor or its
// reply.
func (s *Service) eraseWhatWasSaid(ctx context.Context, deletedIDs []ids.ID) error {
	withoutDetail, err := s.queries.EraseDetails(ctx, deletedIDs)
	if err != nil {
		return err
	}
	if len(withoutDetail) > 0 {
		if err := s.Keys.Redact(ctx, withoutDetail...); err != nil {
			return err
		}
	}
	shown, err := s.queries.RunsShownBy(ctx, deletedIDs)
	if err != nil {
		return err
	}
	return s.eraseReports(ctx, shown)
}

// eraseReports removes the detail, the status line, the text and the steps of runs, also from the answers that are
// kept for replay.
func (s *Service) eraseReports(ctx context.Context, runIDs []ids.ID) error {
	if len(runIDs) == 0 {
		return nil
	}
	// The first statement waits for a report that is under way, so that the second sees what that has written.
	if err := cmp.Or(s.deferred.ClearReports(ctx, runIDs), s.deferred.EraseProgress(ctx, runIDs)); err != nil {
		return err
	}
	return s.Keys.Redact(ctx, runIDs...)
}
