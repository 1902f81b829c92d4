package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// handle acts on one frame from the client, and answers a refusal with an error frame.
func (c *socket) handle(data []byte, lastTyping *time.Time) {
	ctx, cancel := context.WithTimeout(context.Background(), c.s.Config.HTTP.RequestTimeout)
	defer cancel()
	var (
		incoming struct {
			Op api.GatewayOp  `json:"op"`
			D  jsontext.Value `json:"d"`
		}
		focus  api.GatewayFocus
		typing api.GatewayTyping
		err    error
	)
	decodes := func(data []byte, into any) bool {
		return json.Unmarshal(data, into, json.RejectUnknownMembers(true)) == nil
	}
	switch valid := decodes(data, &incoming); {
	case valid && incoming.Op == api.GatewayOpFocus && decodes(incoming.D, &focus):
		err = c.setFocus(ctx, focus.ThreadIDs)
	case valid && incoming.Op == api.GatewayOpTypingStart && decodes(incoming.D, &typing):
		if now := c.s.Clock.Now(); now.Sub(*lastTyping) >= c.s.Config.Sync.TypingInterval {
			*lastTyping, err = now, c.startTyping(ctx, typing.ThreadID)
		}
	default:
		err = errs.New(errs.ValidationFailed,
			`Send {"op":"focus","d":{"thread_ids":[...]}} or {"op":"typing.start","d":{"thread_id":...}}.`)
	}
	refusal, refused := errors.AsType[*errs.Error](err)
	if !refused || refusal.Code == errs.Unauthenticated {
		c.failed(err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enqueue(frame{data: encode(api.GatewayOpError, api.GatewayError{
		Code: string(refusal.Code), Detail: refusal.Detail,
	})})
}

// setFocus takes any ids, so that it tells nothing about them. Rights are judged on each frame.
func (c *socket) setFocus(ctx context.Context, threadIDs []ids.ID) error {
	if limit := c.s.Config.Sync.FocusMaxThreads; len(threadIDs) > limit {
		return errs.New(errs.ValidationFailed, "At most %d threads (sync.focus_max_threads).", limit)
	}
	c.mu.Lock()
	c.focus = threadIDs
	c.mu.Unlock()
	// Someone who joins late gets what the runs have reported so far.
	frames, err := c.s.runFrames(ctx, threadIDs...)
	if err != nil || len(frames) == 0 {
		return err
	}
	if ctx, err = c.s.Permissions.Pin(ctx); err == nil {
		c.offer(ctx, frames)
	}
	return err
}

func (c *socket) watches(threadID ids.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.focus, threadID)
}

func (c *socket) startTyping(ctx context.Context, threadID ids.ID) error {
	ctx, err := c.s.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	if ctx, err = c.s.as(ctx, c.secret); err != nil {
		return err
	}
	if err := authorize.Conceal(
		c.s.Authorizer.Allows(ctx, authorize.MessageCreate, authorize.Thread(threadID)),
	); err != nil {
		return err
	}
	c.s.Events.Signal(ctx, eventlog.Signal{Type: api.EventTypeTypingStarted, ThreadID: threadID, ID: c.caller.ID})
	return nil
}

// relay turns signals into frames for those who watch their threads.
func (t *Tail) relay(ctx context.Context, signals []eventlog.Signal, live []*socket) error {
	for _, signal := range signals {
		var watchers []*socket
		for _, c := range live {
			if c.caller.ID != signal.ID && c.watches(signal.ThreadID) {
				watchers = append(watchers, c)
			}
		}
		if len(watchers) == 0 {
			continue
		}
		frames, err := t.s.signalFrames(ctx, signal)
		if err != nil {
			return err
		}
		for _, c := range watchers {
			c.offer(ctx, frames)
		}
	}
	return nil
}

func (s *Service) signalFrames(ctx context.Context, signal eventlog.Signal) ([]frame, error) {
	if signal.Type == api.EventTypeRunUpdated {
		return s.runFrames(ctx, signal.ThreadID)
	}
	user, err := s.People.Principal(ctx, signal.ID)
	if err != nil {
		return nil, err
	}
	f, err := s.ephemeral(ctx, signal.Type, signal.ThreadID, api.EventResource{Kind: "principal", ID: signal.ID},
		api.TypingPayload{ThreadID: signal.ThreadID, User: user.Ref()})
	return []frame{f}, err
}

func (s *Service) runFrames(ctx context.Context, threadIDs ...ids.ID) ([]frame, error) {
	active, err := s.Runs.ActiveIn(ctx, threadIDs...)
	frames := make([]frame, len(active))
	for i, run := range active {
		resource := api.EventResource{Kind: "run", ID: run.ID, Version: run.Version}
		if frames[i], err = s.ephemeral(
			ctx,
			api.EventTypeRunUpdated,
			run.ThreadID,
			resource,
			api.RunPayload{Run: run},
		); err != nil {
			break
		}
	}
	return frames, err
}

// ephemeral returns an event that is not in the log, which its seq of zero shows.
func (s *Service) ephemeral(
	ctx context.Context,
	eventType api.EventType,
	threadID ids.ID,
	resource api.EventResource,
	payload any,
) (frame, error) {
	channel, err := s.Channels.ChannelOf(ctx, threadID)
	if err != nil {
		return frame{}, err
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		return frame{}, err
	}
	record := &eventlog.Record{Receive: authorize.MessageRead, Event: api.Event{
		ID:            ids.New(),
		Type:          eventType,
		SchemaVersion: 1,
		OccurredAt:    s.Clock.Now(),
		Scope:         channel.Scope(threadID),
		Resource:      resource,
		Payload:       encoded,
	}}
	return frame{record: record}, nil
}
