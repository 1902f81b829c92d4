package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
)

// poll is one request for an agent's events.
type poll struct {
	secret, consumer string
	limit            int
	// cursor is read only once, so that a quicker copy of the agent cannot
	// acknowledge what this one is waiting for.
	cursor *sqlcgen.ConsumerRow
}

// Poll waits for events that are addressed to the calling agent, whose token is secret.
func (s *Service) Poll(
	ctx context.Context, secret, consumer string, p api.PollAgentEventsParams,
) (none api.EventPage, err error) {
	if err := s.Authorizer.Require(ctx, authorize.AgentEventsConsume, authorize.Instance()); err != nil {
		return none, err
	}
	agentID := actor.From(ctx).ID
	if err := s.Agents.Seen(ctx, agentID); err != nil {
		return none, err
	}
	// The poll registers before it first reads, so that no signal can fall between reading and waiting.
	woken, unregister := s.Waiters.register(agentID)
	defer unregister()
	giveUp := time.After(min(time.Duration(p.Wait)*time.Second, s.Config.Sync.PollMaxWait))
	state := &poll{secret: secret, consumer: consumer, limit: p.Limit}
	for {
		page, retryAt, err := s.readPage(ctx, state)
		if err != nil || len(page.Events) > 0 || p.Wait == 0 {
			return page, err
		}
		// A signal can be lost, so the poll also reads again without one.
		pause := s.Config.Sync.TailPollInterval
		if !retryAt.IsZero() {
			pause = min(pause, retryAt.Sub(s.Clock.Now()))
		}
		select {
		case <-woken:
		case <-time.After(pause):
		case <-giveUp:
			return page, nil
		case <-s.Waiters.closed:
			return page, nil
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// readPage returns what there is for the agent now, and when an invocation is next due again.
func (s *Service) readPage(ctx context.Context, p *poll) (none api.EventPage, retryAt time.Time, err error) {
	var head eventlog.Head
	var active []activeRun
	// The head comes first, so that the rights and the runs are at least as new.
	if err := s.DB.Together(ctx,
		func(ctx context.Context) (err error) { head, err = s.Events.Head(ctx); return err },
		func(ctx context.Context) (err error) { _, err = s.Permissions.Pin(ctx); return err },
		func(ctx context.Context) (err error) {
			active, err = s.queries.ActiveRunsOfAgent(ctx, actor.From(ctx).ID)
			return err
		},
		func(ctx context.Context) error { return s.readCursor(ctx, p) },
	); err != nil {
		return none, retryAt, err
	}
	s.Permissions.AwaitLeases()
	caller, err := s.Authenticate(ctx, p.secret)
	if err != nil {
		return none, retryAt, err
	}
	// A cursor from another epoch counts as none, so an agent never has to resync.
	var acked int64
	if p.cursor.SyncEpoch == head.Epoch {
		acked = p.cursor.AckedSeq
	}
	d, err := s.deliver(actor.With(ctx, caller), active, acked, head.Seq, p.limit)
	return api.EventPage{
		Events:     d.events,
		NextCursor: d.cursor,
		HeadSeq:    head.Seq,
		SyncEpoch:  head.Epoch,
	}, d.retryAt, err
}

func (s *Service) readCursor(ctx context.Context, p *poll) error {
	if p.cursor != nil {
		return nil
	}
	cursors, err := s.queries.Consumer(ctx, sqlcgen.ConsumerParams{AgentID: actor.From(ctx).ID, Name: p.consumer})
	if p.cursor = new(sqlcgen.ConsumerRow); len(cursors) > 0 {
		p.cursor = &cursors[0]
	}
	return err
}

// Acknowledge moves the cursor of one of the calling agent's consumers forward.
func (s *Service) Acknowledge(ctx context.Context, consumer string, seq int64) error {
	if err := s.Authorizer.Require(ctx, authorize.AgentEventsConsume, authorize.Instance()); err != nil {
		return err
	}
	head, err := s.Events.Head(ctx)
	if err != nil {
		return err
	}
	if seq > head.Seq {
		return errs.Invalid("/seq", "out_of_range",
			"The log ends at %d. Acknowledge the next_cursor of a poll.", head.Seq)
	}
	return s.queries.Acknowledge(ctx, sqlcgen.AcknowledgeParams{
		AgentID: actor.From(ctx).ID, Name: consumer, AckedSeq: seq, SyncEpoch: head.Epoch,
	})
}
