package app

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/runs"
	"example.com/bothy/services/server/internal/modules/sync/adapters/postgres/sqlcgen"
)

// Poll waits for events that are addressed to the calling agent, whose token is secret.
func (s *Service) Poll(
	ctx context.Context,
	secret, consumer string,
	p api.PollAgentEventsParams,
) (none api.EventPage, err error) {
	if err := s.Authorizer.Require(ctx, authorize.AgentEventsConsume, authorize.Instance()); err != nil {
		return none, err
	}
	agentID := actor.From(ctx).ID
	if err := s.Agents.Seen(ctx, agentID); err != nil {
		return none, err
	}
	// Before the first look, so that nothing can come between looking and waiting.
	woken, stop := s.Tail.await(agentID)
	defer stop()
	giveUp := time.After(min(time.Duration(p.Wait)*time.Second, s.Config.Sync.PollMaxWait))
	state := &poll{secret: secret, consumer: consumer, limit: p.Limit}
	for {
		result, retryAt, err := s.look(ctx, state)
		if err != nil || len(result.Events) > 0 || p.Wait == 0 {
			return result, err
		}
		var due <-chan time.Time
		if !retryAt.IsZero() {
			due = time.After(retryAt.Sub(s.Clock.Now()))
		}
		select {
		case <-woken:
		case <-due:
		case <-giveUp:
			return result, nil
		case <-s.Tail.stopped:
			return result, nil
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// poll is one request for an agent's events.
type poll struct {
	secret, consumer string
	limit            int
	// cursor is read by the first look alone, so that a quicker copy of the
	// agent cannot acknowledge what this one is waiting for.
	cursor *sqlcgen.ConsumerRow
}

func (s *Service) look(ctx context.Context, p *poll) (none api.EventPage, retryAt time.Time, err error) {
	var active []runs.Assignment
	head, err := s.head(ctx,
		func(ctx context.Context) (err error) { active, err = s.Runs.Assignments(ctx); return err },
		func(ctx context.Context) error { return s.readCursor(ctx, p) },
	)
	if err != nil {
		return none, retryAt, err
	}
	if ctx, err = s.as(ctx, p.secret); err != nil {
		return none, retryAt, err
	}
	// A cursor from another epoch counts as none, so an agent never has to resync.
	var acked int64
	if p.cursor.SyncEpoch == head.Epoch {
		acked = p.cursor.AckedSeq
	}
	delivery, err := s.Runs.Deliver(ctx, active, acked, head.Seq, p.limit)
	return api.EventPage{
		Events:     delivery.Events,
		NextCursor: delivery.Cursor,
		HeadSeq:    head.Seq,
		SyncEpoch:  head.Epoch,
	}, delivery.RetryAt, err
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

// OnAgentTold wakes the agent's polls in this process at the commit. If there
// is one, it goes before the other processes.
func (s *Service) OnAgentTold(ctx context.Context, event runs.AgentTold) error {
	if s.Tail.awaited(event.AgentID) {
		s.Events.PostponeNotification(ctx, s.Config.Sync.BurstWindow)
	}
	txn.AfterCommit(ctx, func(context.Context) { s.Tail.wakePollsOf(event.AgentID) })
	return nil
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
