package app

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs"
)

// setFocus replaces the threads that the socket watches, and sends the whole state of the runs that are active there.
// It accepts any ids, so that it tells nothing about them. Rights are judged on each frame.
func (c *socket) setFocus(ctx context.Context, threadIDs []ids.ID) error {
	if limit := c.s.Config.Sync.FocusMaxThreads; len(threadIDs) > limit {
		return errs.New(errs.ValidationFailed, "At most %d threads (sync.focus_max_threads).", limit)
	}
	focus, watchers := map[ids.ID]runs.ProgressCursor{}, map[ids.ID][]*socket{}
	for _, id := range threadIDs {
		focus[id], watchers[id] = runs.ProgressCursor{}, []*socket{c}
	}
	c.mu.Lock()
	c.focus = focus
	c.mu.Unlock()
	ctx, err := c.s.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	return c.s.sendProgress(ctx, watchers)
}

// watchersOf returns those of the sockets that have a thread in their focus.
func watchersOf(threadID ids.ID, sockets []*socket) (watchers []*socket) {
	for _, c := range sockets {
		c.mu.Lock()
		if _, watched := c.focus[threadID]; watched {
			watchers = append(watchers, c)
		}
		c.mu.Unlock()
	}
	return watchers
}

// allWatchers returns the sockets by the threads in their focus.
func allWatchers(sockets []*socket) map[ids.ID][]*socket {
	watchers := map[ids.ID][]*socket{}
	for _, c := range sockets {
		c.mu.Lock()
		for threadID := range c.focus {
			watchers[threadID] = append(watchers[threadID], c)
		}
		c.mu.Unlock()
	}
	return watchers
}

// relay turns signals into frames for those who watch their threads. On a tick it looks for progress in every
// watched thread, which makes up for a signal that was lost and for a socket that had no room.
func (t *Tail) relay(ctx context.Context, signals []eventlog.Signal, live []*socket, tick bool) error {
	progressed := map[ids.ID][]*socket{}
	for _, signal := range signals {
		watchers := watchersOf(signal.ThreadID, live)
		switch {
		case len(watchers) == 0:
		case signal.Type == api.EventTypeRunProgress:
			progressed[signal.ThreadID] = watchers
		case signal.Type == api.EventTypeTypingStarted:
			if err := t.s.sendTyping(ctx, signal, watchers); err != nil {
				return err
			}
		}
	}
	if tick {
		progressed = allWatchers(live)
	}
	return t.s.sendProgress(ctx, progressed)
}

// ephemeralFrame completes an event that has only its type and its resource. It is not in the log, so its seq stays 0.
func (s *Service) ephemeralFrame(ctx context.Context, threadID ids.ID, event api.Event, payload any) (frame, error) {
	channel, err := s.Channels.ChannelOf(ctx, threadID)
	if err != nil {
		return frame{}, err
	}
	event.ID, event.SchemaVersion, event.OccurredAt, event.Scope = ids.New(), 1, s.Clock.Now(), channel.Scope(threadID)
	event.Payload, err = json.Marshal(payload)
	return frame{record: ephemeralRecord(event)}, err
}

// ephemeralRecord addresses an event to those who may read the messages of its thread.
func ephemeralRecord(event api.Event) *eventlog.Record {
	return &eventlog.Record{Event: event, Receive: authorize.MessageRead}
}
