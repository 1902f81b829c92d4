package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/runs"
)

// progressQueueShare pauses the progress of a socket whose queue is fuller than sync.outbound_queue_bytes divided by
// this. A slow reader then gets one larger update later, and is not closed for the many small ones.
const progressQueueShare = 8

// cursorMove says that a frame takes a watcher from one cursor to another.
type cursorMove struct{ from, to runs.ProgressCursor }

// sendProgress brings the watchers of some threads up to date with the runs that are active there.
func (s *Service) sendProgress(ctx context.Context, watchers map[ids.ID][]*socket) error {
	if len(watchers) == 0 {
		return nil
	}
	heads, err := s.Runs.LatestProgress(ctx, slices.Collect(maps.Keys(watchers)))
	if err != nil || len(heads) == 0 {
		return err
	}
	everyWatcher := slices.Concat(slices.Collect(maps.Values(watchers))...)
	for _, head := range heads {
		// Watchers who keep up have the same cursor, and share one read and one encoded frame.
		behind := map[runs.ProgressCursor][]*socket{}
		for _, c := range watchers[head.ThreadID] {
			if cursor, due := c.progressDue(head); due && c.mayWatch(ctx, head.ThreadID) {
				behind[cursor] = append(behind[cursor], c)
			}
		}
		for cursor, sockets := range behind {
			frames, err := s.progressFrames(ctx, head, cursor)
			if err != nil {
				return err
			}
			// The read may have moved the pin. Each watcher, of this run or a later one, would then check itself.
			if err := s.recheck(ctx, everyWatcher...); err != nil {
				return err
			}
			for _, c := range sockets {
				c.offer(ctx, frames)
			}
		}
	}
	return nil
}

// progressFrames returns the frame for watchers at that cursor, or none if the run has ended meanwhile.
// It refreshes the pin of ctx, so that every revocation before that progress is known.
func (s *Service) progressFrames(
	ctx context.Context,
	head runs.ProgressHead,
	cursor runs.ProgressCursor,
) ([]frame, error) {
	var update *runs.ProgressUpdate
	err := s.DB.Together(ctx, func(ctx context.Context) (err error) {
		update, err = s.Runs.ProgressAfter(ctx, head.RunID, cursor)
		return err
	}, s.refreshPin)
	if err != nil || update == nil {
		return nil, err
	}
	f, err := s.ephemeralFrame(
		ctx,
		head.ThreadID,
		api.Event{Type: update.Type, Resource: update.Resource},
		update.Payload,
	)
	f.move = &cursorMove{from: cursor, to: update.Cursor}
	return []frame{f}, err
}

// progressDue returns the socket's cursor for a run, and whether the socket lacks something and has room for it.
func (c *socket) progressDue(head runs.ProgressHead) (cursor runs.ProgressCursor, due bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cursor, watched := c.focus[head.ThreadID]
	hasRoom := c.queueBytes <= c.s.Config.Sync.OutboundQueueBytes/progressQueueShare
	return cursor, watched && hasRoom && cursor.Behind(head)
}

// mayWatch is asked before progress is read. The cursor of someone without the right never moves,
// so without this check each report would read the whole text for them.
func (c *socket) mayWatch(ctx context.Context, threadID ids.ID) bool {
	probe := ephemeralRecord(api.Event{Scope: api.EventScope{ThreadID: threadID}})
	allowed, err := c.s.receives(actor.With(ctx, c.caller), c.caller.ID, probe)
	return !c.failed(err) && allowed
}

// enqueueProgress queues a frame if it continues from the socket's cursor, and moves the cursor. It needs c.mu.
func (c *socket) enqueueProgress(f frame) {
	threadID := f.record.Scope.ThreadID
	switch cursor, watched := c.focus[threadID]; {
	case !watched:
	case cursor == f.move.from:
		c.focus[threadID] = f.move.to
		c.enqueue(f)
	default:
		// A focus frame and the tail have both read an update, and the one that came second may be the newer.
		// So the tail looks again. Its mutex comes before the socket's, hence the goroutine.
		go c.s.Tail.onSignal(eventlog.Signal{Type: api.EventTypeRunProgress, ThreadID: threadID})
	}
}

// withheld is told of a queued frame that the socket had no right to when its turn came.
// If that was progress, the client has a gap, and the next update is the whole state.
func (c *socket) withheld(f frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, watched := c.focus[f.record.Scope.ThreadID]; watched && f.move != nil {
		c.focus[f.record.Scope.ThreadID] = runs.ProgressCursor{}
	}
}
