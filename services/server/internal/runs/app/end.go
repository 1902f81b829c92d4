package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/runs/domain"
)

// end is the one way in which a run ends. It does nothing to one that has.
func (s *Service) end(ctx context.Context, r *run, state api.RunState, reason string) error {
	if !r.active() {
		return nil
	}
	if err := s.withdrawCard(ctx, r); err != nil {
		return err
	}
	r.StateReason, r.FinishedAt = zeronull.Text(reason), s.Clock.Now()
	if err := s.moveTo(ctx, r, state); err != nil {
		return err
	}
	if r.FinishedByAgent && reason != domain.CancelledByUser {
		// The agent's own words stay on the run; its messages show only a code.
		if reason = ""; state == api.RunStateFailed {
			reason = domain.AgentFailed
		}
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
	next.Run = sqlcgen.Run{AgentID: ended.AgentID, TriggeredBy: last.AuthorID, TriggeringMessageID: last.MessageID, TriggerThreadID: ended.ThreadID}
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
		return s.tellAgent(ctx, r, "run.cancel_requested", r.signalPayload())
	})
}

// Retry queues a new run for the messages of one that failed or was cancelled.
func (s *Service) Retry(ctx context.Context, id ids.ID) (api.Run, error) {
	return s.request(ctx, authorize.RunControl, id, func(ctx context.Context, r *run) error {
		if reason, err := s.whyNoRetry(ctx, r); err != nil {
			return err
		} else if reason != "" {
			return errs.New(errs.InvalidStateTransition, "This run cannot be retried: %s.", reason).Because(reason)
		}
		followups := r.followupsThatAre(carried)
		messages, err := s.Messages.Load(ctx, messageIDs(followups)...)
		if err != nil {
			return err
		}
		followups = slices.DeleteFunc(followups, func(f sqlcgen.RunFollowup) bool {
			return slices.ContainsFunc(messages, func(m api.Message) bool { return m.ID == f.MessageID && !m.DeletedAt.IsZero() })
		})
		*r = run{thread: r.thread, followups: followups, Run: sqlcgen.Run{
			AgentID: r.AgentID, TriggeredBy: r.TriggeredBy, TriggeringMessageID: r.TriggeringMessageID, TriggerThreadID: r.TriggerThreadID, RetryOf: r.ID,
		}}
		return s.open(ctx, true, r)
	})
}

func (s *Service) whyNoRetry(ctx context.Context, r *run) (string, error) {
	if r.State != api.RunStateFailed && r.State != api.RunStateCancelled {
		return "run_" + string(r.State), nil
	}
	if retried, err := s.queries.WasRetried(ctx, r.ID); err != nil || retried {
		return "already_retried", err
	}
	if active, err := s.queries.ActiveRunsIn(ctx, []ids.ID{r.ThreadID}); err != nil || len(active) > 0 {
		return "another_run_active", err
	}
	if trigger, err := s.Messages.Load(ctx, r.TriggeringMessageID); err != nil || !trigger[0].DeletedAt.IsZero() {
		return domain.TriggerDeleted, err
	}
	return s.revocation(ctx, r)
}
