package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/runs/domain"
)

// The statuses of a follow-up.
const (
	waiting  = "waiting"
	absorbed = "absorbed"
	carried  = "carried"
)

// run is a run with the messages that came for it.
type run struct {
	sqlcgen.Run
	followups []sqlcgen.RunFollowup
	// thread is set if the unit of work may change the run's messages.
	thread *chat.Thread
}

func (r *run) active() bool { return domain.Active(r.State) }

func (r *run) resource() authorize.Resource {
	return authorize.Run(r.ID, r.ThreadID, r.AgentID, r.TriggeredBy)
}

func (r *run) followupsThatAre(status string) (list []sqlcgen.RunFollowup) {
	for _, f := range r.followups {
		if f.Status == status {
			list = append(list, f)
		}
	}
	return list
}

func messageIDs(followups []sqlcgen.RunFollowup) (list []ids.ID) {
	for _, f := range followups {
		list = append(list, f.MessageID)
	}
	return list
}

// answered returns the messages that the run is there to answer.
func (r *run) answered() []ids.ID {
	return append(messageIDs(r.followupsThatAre(carried)), r.TriggeringMessageID)
}

// get reads a run without its follow-ups and without a lock.
func (s *Service) get(ctx context.Context, id ids.ID) (*run, error) {
	row, err := s.queries.Run(ctx, id)
	return &run{Run: row}, errs.OrMissing(err)
}

// lockRow locks only the run, for a change that touches no message outside a
// thread that the caller holds.
func (s *Service) lockRow(ctx context.Context, id ids.ID) (*run, error) {
	row, err := s.queries.LockRun(ctx, id)
	if err != nil {
		return nil, errs.OrMissing(err)
	}
	followups, err := s.queries.Followups(ctx, id)
	return &run{Run: row, followups: followups}, err
}

// lock locks a run that was read before with all that a change can touch: its
// two threads, the files of its messages, and then the run itself.
func (s *Service) lock(ctx context.Context, seen *run) (*run, error) {
	threads, err := s.ThreadLocker.Lock(ctx, seen.TriggerThreadID, seen.ThreadID)
	if err != nil {
		return nil, err
	}
	r := &run{thread: threads[seen.ThreadID]}
	if r.followups, err = s.queries.Followups(ctx, seen.ID); err != nil {
		return nil, err
	}
	if err := s.Attachments.Lock(ctx, append(messageIDs(r.followups), seen.TriggeringMessageID)); err != nil {
		return nil, err
	}
	r.Run, err = s.queries.LockRun(ctx, seen.ID)
	return r, err
}

// within runs fn on a locked run, in the unit of work of ctx or a new one.
func (s *Service) within(ctx context.Context, id ids.ID, fn func(context.Context, *run) error) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.get(ctx, id)
		if err != nil {
			return err
		}
		if r, err = s.lock(ctx, r); err != nil {
			return err
		}
		return fn(ctx, r)
	})
}

// request is within for a caller who needs an action, and answers with the run as fn leaves it.
func (s *Service) request(
	ctx context.Context,
	action authorize.Action,
	id ids.ID,
	fn func(context.Context, *run) error,
) (answer api.Run, err error) {
	seen, err := s.get(ctx, id)
	if err != nil {
		return answer, err
	}
	if err := s.Authorizer.Require(ctx, action, seen.resource()); err != nil {
		return answer, err
	}
	err = s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.lock(ctx, seen)
		if err != nil {
			return err
		}
		if err := s.Authorizer.Require(ctx, action, r.resource()); err != nil {
			return err
		}
		if err := fn(ctx, r); err != nil {
			return err
		}
		answer, err = s.detailed(ctx, r)
		return err
	})
	return answer, err
}

func (s *Service) save(ctx context.Context, r *run) error {
	return s.deferred.UpdateRun(ctx, sqlcgen.UpdateRunParams{
		ID:                  r.ID,
		State:               r.State,
		StateReason:         r.StateReason,
		InvocationHeldUntil: r.InvocationHeldUntil,
		InputMessageID:      r.InputMessageID,
		Deadline:            r.Deadline,
		CancelRequestedAt:   r.CancelRequestedAt,
		CancelDeadline:      r.CancelDeadline,
		ReplyMessageID:      r.ReplyMessageID,
		Usage:               r.Usage,
		FinishedByAgent:     r.FinishedByAgent,
		Version:             r.Version,
		StartedAt:           r.StartedAt,
		FinishedAt:          r.FinishedAt,
		Detail:              r.Detail,
		ProgressSeq:         r.ProgressSeq,
		StatusLine:          r.StatusLine,
		TextKeptBytes:       r.TextKeptBytes,
		TextReportedBytes:   r.TextReportedBytes,
		DroppedSteps:        r.DroppedSteps,
	})
}

// moveTo stores a run in a state and announces it.
func (s *Service) moveTo(ctx context.Context, r *run, state api.RunState) error {
	r.State = state
	r.Version++
	if err := s.save(ctx, r); err != nil {
		return err
	}
	return s.announce(ctx, r)
}

func (s *Service) announce(ctx context.Context, r *run) error {
	channel, err := s.Channels.Channel(ctx, r.ChannelID)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type:     api.EventTypeRunStateChanged,
		Scope:    channel.Scope(r.ThreadID),
		Resource: api.EventResource{Kind: "run", ID: r.ID, Version: r.Version},
		Receive:  authorize.RunRead,
		Payload:  api.RunPayload{Run: summary(r.Run)},
	})
}

// tellAgent appends an event that only the agent's poll delivers.
func (s *Service) tellAgent(ctx context.Context, r *run, eventType api.EventType, payload any) error {
	channel, err := s.Channels.Channel(ctx, r.ChannelID)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type: eventType, Scope: channel.Scope(r.ThreadID), Resource: api.EventResource{Kind: "run", ID: r.ID},
		Receive: authorize.AgentEventsConsume, Audience: r.AgentID, Payload: payload,
	})
}

func (r *run) signalPayload() api.AgentSignalPayload {
	return api.AgentSignalPayload{RunID: r.ID, ThreadID: r.ThreadID, ChannelID: r.ChannelID}
}

func (s *Service) mark(ctx context.Context, messages []ids.ID, state api.TriggerState, reason string) error {
	for _, id := range messages {
		if err := s.Writer.SetTriggerState(ctx, id, state, reason); err != nil {
			return err
		}
	}
	return nil
}
