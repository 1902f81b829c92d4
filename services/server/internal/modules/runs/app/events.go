package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
)

// setState saves a run in a state, and appends the event for that.
func (s *Service) setState(ctx context.Context, r *run, state api.RunState) error {
	r.State = state
	return s.announce(ctx, r)
}

// announce saves a run that has changed, and tells its readers through the log.
func (s *Service) announce(ctx context.Context, r *run) error {
	r.Version++
	if err := s.save(ctx, r); err != nil {
		return err
	}
	return s.appendStateChange(ctx, r)
}

func (s *Service) appendStateChange(ctx context.Context, r *run) error {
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

// appendForAgent appends an event that only the agent's poll delivers.
func (s *Service) appendForAgent(ctx context.Context, r *run, eventType api.EventType, payload any) error {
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
