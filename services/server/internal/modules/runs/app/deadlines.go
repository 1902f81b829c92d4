package app

import (
	"context"
	"errors"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// missedBeats is how many heartbeats may be missing before that counts as downtime.
const missedBeats = 3

// Heartbeat records that agents can reach the API. Each process that serves it
// calls this once per run.sweep_interval. The first call after a gap gives the
// active runs their time back.
func (s *Service) Heartbeat(ctx context.Context) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		last, err := s.queries.LockHeartbeat(ctx)
		if err != nil {
			return err
		}
		now, cfg := s.Clock.Now(), s.Config.Run
		if !last.IsZero() && now.Sub(last) > missedBeats*cfg.SweepInterval {
			if err := s.deferred.ExtendDeadlines(ctx, sqlcgen.ExtendDeadlinesParams{
				Now: now, DownSince: last, QueuedDeadline: now.Add(cfg.QueuedMaxAge),
				RunningDeadline: now.Add(cfg.OrphanTimeout), CancelDeadline: now.Add(cfg.CancelGrace),
			}); err != nil {
				return err
			}
		}
		return s.deferred.SetHeartbeat(ctx, now)
	})
}

type sweep struct{}

func (sweep) Kind() string { return "runs.sweep" }

// sweep deals with the runs whose time is up, each in a unit of its own.
func (s *Service) sweep(ctx context.Context) error {
	overdue, err := s.queries.OverdueRuns(ctx)
	for _, id := range overdue {
		err = errors.Join(err, unlessGone(s.withLock(ctx, id, s.timeOut)))
	}
	return err
}

func (s *Service) timeOut(ctx context.Context, r *run) error {
	now := s.Clock.Now()
	switch {
	case !r.CancelDeadline.IsZero() && (!now.Before(r.CancelDeadline) || !now.Before(r.Deadline)):
		return s.end(ctx, r, api.RunStateCancelled, domain.CancelledByUser)
	case now.Before(r.Deadline):
		return nil // the agent has reported meanwhile
	case r.State == api.RunStateQueued:
		return s.end(ctx, r, api.RunStateFailed, domain.AgentUnavailable)
	case r.State == api.RunStateWaitingInput:
		if answered, err := s.hasHeldAnswer(ctx, r); err != nil || answered {
			return err
		}
		return s.resumeUnanswered(ctx, r, api.RunInputStateExpired)
	default:
		return s.end(ctx, r, api.RunStateFailed, domain.Interrupted)
	}
}
