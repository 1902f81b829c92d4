package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// Assignments implements runs.Runs.
func (s *Service) Assignments(ctx context.Context) ([]runs.Assignment, error) {
	rows, err := s.queries.ActiveRunsOfAgent(ctx, actor.From(ctx).ID)
	active := make([]runs.Assignment, len(rows))
	for i, row := range rows {
		active[i] = runs.Assignment(row)
	}
	return active, err
}

// Deliver implements runs.Runs. It starts from the active runs and not from
// the log, so its cost does not grow for an agent that never acknowledges.
func (s *Service) Deliver(
	ctx context.Context,
	active []runs.Assignment,
	after, upTo int64,
	limit int,
) (runs.Delivery, error) {
	d := runs.Delivery{Cursor: upTo}
	if len(active) == 0 {
		return d, nil
	}
	byID, runIDs := map[ids.ID]runs.Assignment{}, make([]ids.ID, len(active))
	for i, r := range active {
		byID[r.ID], runIDs[i] = r, r.ID
	}
	records, err := s.Events.ReadAddressed(ctx, actor.From(ctx).ID, runIDs, upTo)
	if err != nil {
		return d, err
	}
	for _, record := range records {
		r, event := byID[record.Resource.ID], record.Event
		again := r.DeliveredAt.Add(s.Config.Run.RedeliverAfter)
		switch {
		case event.Type != api.EventTypeAgentInvocation && event.Seq <= after,
			event.Type == api.EventTypeAgentInvocation && r.State != api.RunStateQueued:
			continue
		case event.Seq <= after && s.Clock.Now().Before(again):
			if d.RetryAt.IsZero() || again.Before(d.RetryAt) {
				d.RetryAt = again
			}
			continue
		case len(d.Events) == limit:
			d.Cursor = max(event.Seq-1, after)
			return d, nil
		case event.Type == api.EventTypeAgentInvocation:
			if event.InvocationToken, err = s.handOver(ctx, r); err != nil {
				return d, err
			} else if event.InvocationToken == "" {
				continue
			}
		}
		d.Events = append(d.Events, event)
	}
	return d, nil
}

// handOver checks the rights of a queued run once more and returns its token,
// or "" if it must not be delivered.
func (s *Service) handOver(ctx context.Context, queued runs.Assignment) (token string, err error) {
	key, err := s.invocationKey(ctx)
	if err != nil {
		return "", err
	}
	err = s.DB.Run(ctx, func(ctx context.Context) error {
		token = ""
		s.Events.PostponeNotification(ctx, s.Config.Sync.BurstWindow) // the agent is waiting
		r, err := s.lockThreadsOf(ctx, queued)
		if err != nil || r.State != api.RunStateQueued {
			return err
		}
		if reason, err := s.revocation(ctx, r); err != nil {
			return err
		} else if reason != "" {
			return s.within(ctx, r.ID, s.endIfRevoked)
		}
		if r.DeliveredAt.IsZero() {
			if err := s.mark(ctx, r.answered(), api.TriggerStateQueued, ""); err != nil {
				return err
			}
		}
		token = domain.Token(key, r.ID, actor.From(ctx).Credential.ID)
		return s.deferred.SetDelivered(ctx, sqlcgen.SetDeliveredParams{ID: r.ID, DeliveredAt: s.Clock.Now()})
	})
	return token, err
}

// lockThreadsOf reads a run under the locks of its threads, without which no run leaves the queue.
func (s *Service) lockThreadsOf(ctx context.Context, queued runs.Assignment) (*run, error) {
	r := &run{}
	return r, s.DB.Together(ctx,
		func(ctx context.Context) error {
			_, err := s.Threads.Lock(ctx, queued.TriggerThreadID, queued.ThreadID)
			return err
		},
		func(ctx context.Context) (err error) { r.Run, err = s.queries.Run(ctx, queued.ID); return err },
		func(ctx context.Context) (err error) {
			r.followups, err = s.queries.Followups(ctx, queued.ID)
			return err
		},
	)
}

func (s *Service) invocationKey(ctx context.Context) ([]byte, error) {
	if key := s.key.Load(); key != nil {
		return *key, nil
	}
	key, err := s.queries.InvocationKey(ctx)
	if err == nil {
		s.key.Store(&key)
	}
	return key, err
}
