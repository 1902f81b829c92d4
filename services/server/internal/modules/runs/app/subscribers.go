package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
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

// OnDelete applies the deletion of messages to their runs.
func (s *Service) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	if event.RemovesRows {
		return nil
	}
	for _, m := range event.Messages {
		if err := s.messageDeleted(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// messageDeleted ends a run that has lost its trigger, removes what a run has
// copied from the message, and lets no run wait for its files any longer.
func (s *Service) messageDeleted(ctx context.Context, m lifecycle.Message) error {
	touched, err := s.queries.RunsTouching(ctx, sqlcgen.RunsTouchingParams{
		MessageID: m.ID, ThreadID: m.ThreadID,
	})
	if err != nil {
		return err
	}
	for _, id := range touched {
		if err := s.withLock(ctx, id, func(ctx context.Context, r *run) error {
			return s.removeMessage(ctx, r, m.ID)
		}); err != nil {
			return err
		}
	}
	// This comes last, so that a run which has lost its trigger is not invoked first.
	return s.reviewHoldsOn(ctx, sqlcgen.RunsAwaitingParams{MessageID: m.ID})
}

// removeMessage applies the deletion of a message to one locked run.
func (s *Service) removeMessage(ctx context.Context, r *run, messageID ids.ID) error {
	switch messageID {
	case r.TriggeringMessageID:
		if err := s.eraseDetail(ctx, r); err != nil {
			return err
		}
		cancel := func(ctx context.Context, r *run) error {
			return s.end(ctx, r, api.RunStateCancelled, domain.TriggerDeleted)
		}
		if !r.active() {
			// Whoever takes back a request also takes back what was handed off for it.
			return s.withRestOfChain(ctx, r, cancel)
		}
		return cancel(ctx, r)
	case r.ReplyMessageID, r.AnchorMessageID:
		if err := s.eraseDetail(ctx, r); err != nil {
			return err
		}
		if err := s.eraseProgress(ctx, r); err != nil {
			return err
		}
		return s.end(ctx, r, api.RunStateCancelled, domain.AnchorDeleted)
	case r.InputMessageID:
		if r.State == api.RunStateWaitingInput {
			return s.resumeUnanswered(ctx, r, api.RunInputStateWithdrawn)
		}
	}
	for i := range r.followups {
		if f := &r.followups[i]; f.MessageID == messageID && f.Status != followupAbsorbed {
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
			return s.Writer.SetTriggerState(ctx, messageID, api.TriggerStateCancelled, domain.TriggerDeleted)
		}
	}
	return nil
}

// eraseDetail removes what the agent said about the end of a run, also from the answers that are kept for replay.
func (s *Service) eraseDetail(ctx context.Context, r *run) error {
	if r.Detail == "" {
		return nil
	}
	r.Detail = ""
	r.Version++
	if err := s.save(ctx, r); err != nil {
		return err
	}
	return s.Keys.Redact(ctx, r.ID)
}
