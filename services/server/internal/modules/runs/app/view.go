package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
)

// summary is a run without anything that it has said or been told, as the durable log keeps it.
func summary(r sqlcgen.Run) api.Run {
	view := api.Run{
		ID: r.ID, ThreadID: r.ThreadID, ChannelID: r.ChannelID, AgentID: r.AgentID, TriggeredBy: r.TriggeredBy,
		TriggeringMessageID: r.TriggeringMessageID, AnchorMessageID: r.AnchorMessageID, RetryOf: r.RetryOf,
		Cause: r.Cause, ParentRunID: r.ParentRunID, RootRunID: r.RootRunID,
		State: r.State, StateReason: string(r.StateReason), InvocationHeldUntil: r.InvocationHeldUntil,
		CancelRequestedAt: r.CancelRequestedAt, ReplyMessageID: r.ReplyMessageID,
		Version: r.Version, QueuedAt: r.QueuedAt, StartedAt: r.StartedAt, FinishedAt: r.FinishedAt,
	}
	if r.Usage != nil {
		view.Usage = *r.Usage
	}
	return view
}

func withProgress(r sqlcgen.Run) api.Run {
	view := summary(r)
	view.StatusLine, view.Text, view.Steps, view.Detail = r.StatusLine, r.ReplyText, r.Steps, r.Detail
	return view
}

// detailed adds the last card and, for the run's agent, the waiting follow-ups.
func (s *Service) detailed(ctx context.Context, r *run) (api.Run, error) {
	view := withProgress(r.Run)
	if readable, err := s.Authorizer.Allows(ctx, authorize.RunRead, r.resource()); err != nil || !readable {
		return summary(r.Run), err // an agent that has lost the channel
	}
	// An Idempotency-Key replays this check, and so withholds the answer once the channel is lost.
	if err := s.Authorizer.Require(ctx, authorize.RunRead, r.resource()); err != nil {
		return api.Run{}, err
	}
	card, err := s.cardOf(ctx, r)
	if err != nil {
		return view, err
	}
	if view.Input = card; card != nil && card.Answer != nil && card.Answer.MessageID != ids.None {
		if card.Answer.Text, err = s.typedAnswer(ctx, r, card.Answer.MessageID); err != nil {
			return view, err
		}
	}
	if actor.From(ctx).ID != r.AgentID || !r.active() {
		return view, nil
	}
	view.Followups, err = s.withTrust(ctx, r, r.followupsThatAre(waiting))
	return view, err
}

// Get returns a run.
func (s *Service) Get(ctx context.Context, id ids.ID) (none api.Run, err error) {
	r, err := s.get(ctx, id)
	if err != nil {
		return none, err
	}
	if err := s.Authorizer.Require(ctx, authorize.RunRead, r.resource()); err != nil {
		return none, err
	}
	if r.followups, err = s.queries.Followups(ctx, id); err != nil {
		return none, err
	}
	return s.detailed(ctx, r)
}

// List returns runs in the channels that the caller can read.
func (s *Service) List(ctx context.Context, filter api.ListRunsParams) (list api.RunList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.RunList, authorize.Instance()); err != nil {
		return list, err
	}
	visible, err := s.Authorizer.VisibleChannels(ctx)
	if err != nil {
		return list, err
	}
	p := page.Request{Cursor: filter.Cursor, Limit: filter.Limit}
	rows, err := s.queries.Runs(ctx, sqlcgen.RunsParams{
		VisibleChannelIDs: visible, ThreadID: filter.ThreadID, MessageID: filter.MessageID, AgentID: filter.AgentID,
		State: string(filter.State), Cursor: p.Cursor, Fetch: p.Fetch(),
	})
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Run) (api.Run, ids.ID) {
		return withProgress(row), row.ID
	})
	return list, err
}

// ActiveIn implements runs.Runs.
func (s *Service) ActiveIn(ctx context.Context, threadIDs ...ids.ID) ([]api.Run, error) {
	rows, err := s.queries.ActiveRunsIn(ctx, threadIDs)
	active := make([]api.Run, len(rows))
	for i, row := range rows {
		active[i] = withProgress(row)
	}
	return active, err
}

// CountActive returns how many runs of the instance are active, and how many of those wait for files.
func (s *Service) CountActive(ctx context.Context) (active, held int64, err error) {
	row, err := s.queries.CountActive(ctx)
	return row.Active, row.Held, err
}
