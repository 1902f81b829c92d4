package app

import (
	"context"
	"errors"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// activeRun is what a delivery needs of a run.
type activeRun = sqlcgen.ActiveRunsOfAgentRow

// delivery is the work that there is for an agent.
type delivery struct {
	events []api.Event
	// cursor is the seq up to which nothing has been left out.
	cursor int64
	// retryAt is when an invocation next becomes due again, or zero.
	retryAt time.Time
}

// deliver hands the calling agent up to limit events of its active runs with
// after < seq <= upTo, and the invocations that are due to be offered again. The
// runs must have been read after upTo. It starts from them and not from the log,
// so its cost does not grow for an agent that never acknowledges.
func (s *Service) deliver(ctx context.Context, active []activeRun, after, upTo int64, limit int) (delivery, error) {
	d := delivery{cursor: upTo}
	if len(active) == 0 {
		return d, nil
	}
	byID, runIDs := map[ids.ID]activeRun{}, make([]ids.ID, len(active))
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
			if d.retryAt.IsZero() || again.Before(d.retryAt) {
				d.retryAt = again
			}
			continue
		case len(d.events) == limit:
			d.cursor = max(event.Seq-1, after)
			return d, nil
		case event.Type == api.EventTypeAgentInvocation:
			if event.InvocationToken, err = s.deliverInvocation(ctx, r); err != nil {
				return d, err
			} else if event.InvocationToken == "" {
				continue
			}
		}
		d.events = append(d.events, event)
	}
	return d, nil
}

// deliverInvocation checks the rights of a queued run once more and returns its token,
// or "" if it must not be delivered.
func (s *Service) deliverInvocation(ctx context.Context, queued activeRun) (token string, err error) {
	key, err := s.invocationKey(ctx)
	if err != nil {
		return "", err
	}
	err = s.DB.Run(ctx, func(ctx context.Context) error {
		token = ""
		// The send has usually just left both threads in the cache, and then their lock costs no round trip.
		if txn.Optimistic(ctx) {
			_, err := s.ThreadLocker.LockCached(ctx, queued.TriggerThreadID, queued.ThreadID)
			if err != nil && !errors.Is(err, chat.ErrNotCached) {
				return err
			}
		}
		// The row needs no lock, because everything that takes a run out of the state queued locks its threads.
		r, err := s.lockThreadsOf(ctx, queued.ID, queued.TriggerThreadID, queued.ThreadID)
		if err != nil || r.State != api.RunStateQueued {
			return unlessGone(err)
		}
		if reason, err := s.revocationReason(ctx, r); err != nil {
			return err
		} else if reason != "" {
			return s.withLock(ctx, r.ID, s.endIfRevoked)
		}
		if r.DeliveredAt.IsZero() {
			if err := s.setTriggerStates(ctx, r.messagesToAnswer(), api.TriggerStateQueued, ""); err != nil {
				return err
			}
		}
		token = domain.Token(key, r.ID, actor.From(ctx).Credential.ID)
		return s.deferred.SetDelivered(ctx, sqlcgen.SetDeliveredParams{ID: r.ID, DeliveredAt: s.Clock.Now()})
	})
	return token, err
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
