package app

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// end is the one way in which a run ends. It does nothing to one that has. reason is a code, never content.
func (s *Service) end(ctx context.Context, r *run, state api.RunState, reason string) error {
	if !r.active() {
		return nil
	}
	if err := s.withdrawCard(ctx, r); err != nil {
		return err
	}
	if r.TextKeptBytes > 0 {
		// The pieces were for watchers. One row is smaller, and quicker to read.
		if err := s.deferred.JoinText(ctx, r.ID); err != nil {
			return err
		}
	}
	r.StateReason, r.FinishedAt = zeronull.Text(reason), s.Clock.Now()
	if err := s.moveTo(ctx, r, state); err != nil {
		return err
	}
	if err := s.mark(ctx, r.answered(), domain.TriggerStateAfter(state), reason); err != nil {
		return err
	}
	return s.followOn(ctx, r)
}

// followOn starts one run for the follow-ups that an ended run has left, or
// shows on each of them why not.
func (s *Service) followOn(ctx context.Context, ended *run) error {
	left := ended.followupsThatAre(waiting)
	if !ended.CancelRequestedAt.IsZero() {
		return s.mark(ctx, messageIDs(left), api.TriggerStateCancelled, domain.CancelledByUser)
	}
	next := &run{thread: ended.thread}
	for _, f := range left {
		reason, err := s.refusal(ctx, ended.AgentID, f.AuthorID, ended.ChannelID)
		if err != nil {
			return err
		}
		if reason == "" {
			f.Status = carried
			next.followups = append(next.followups, f)
		} else if err := s.Writer.SetTriggerState(ctx, f.MessageID, api.TriggerStateFailed, reason); err != nil {
			return err
		}
	}
	if len(next.followups) == 0 {
		return nil
	}
	// The newest is the trigger, so that the context before it holds the others.
	last := next.followups[len(next.followups)-1]
	next.followups = next.followups[:len(next.followups)-1]
	next.Run = sqlcgen.Run{
		Cause: api.RunCauseMessage, AgentID: ended.AgentID, TriggeredBy: last.AuthorID,
		TriggeringMessageID: last.MessageID, TriggerThreadID: ended.ThreadID,
	}
	return s.open(ctx, true, next)
}

// Cancel ends a queued run, and asks the agent of a started one to stop.
func (s *Service) Cancel(ctx context.Context, id ids.ID) (api.Run, error) {
	return s.request(ctx, authorize.RunControl, id, func(ctx context.Context, r *run) error {
		if !r.active() || !r.CancelRequestedAt.IsZero() {
			return nil
		}
		r.CancelRequestedAt = s.Clock.Now()
		if r.State == api.RunStateQueued {
			return s.end(ctx, r, api.RunStateCancelled, domain.CancelledByUser)
		}
		if err := s.withdrawCard(ctx, r); err != nil {
			return err
		}
		r.CancelDeadline = r.CancelRequestedAt.Add(s.Config.Run.CancelGrace)
		if err := s.moveTo(ctx, r, api.RunStateRunning); err != nil {
			return err
		}
		return s.tellAgent(ctx, r, api.EventTypeRunCancelRequested, r.signalPayload())
	})
}
