package app

import (
	"context"
	"maps"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// rebuildBatch is how many stored messages one unit of a rebuild reads.
const rebuildBatch = 512

// news is what one batch of the follower has to look at.
type news struct {
	// messages have the seq of their last event, or 0 if they are read again without one.
	messages map[ids.ID]int64
	// posted has the seq of those that are new.
	posted map[ids.ID]int64
	// threadIDs are threads that were created or moved.
	threadIDs []ids.ID
}

// follow is the eventlog.Handler that writes follows, items and the joining of channels. It works on the messages as
// they are now, so seeing one twice changes nothing. After a gap it therefore simply reads all stored messages
// again, from the oldest, and a part with each batch, so that new messages do not wait for the rebuild.
func (s *Inbox) follow(ctx context.Context, batch eventlog.Batch) (progress eventlog.Progress, err error) {
	if batch.Gap {
		s.Logger.InfoContext(ctx, "the inbox has no place in the event log and reads all messages")
		return eventlog.Progress{More: true}, s.deferred.StartRebuild(ctx)
	}
	n, err := s.newsOf(ctx, batch.Events)
	if err != nil {
		return progress, err
	}
	progress.Wide = true
	if progress.More, err = s.advanceRebuild(ctx, n); err != nil || len(n.messages)+len(n.threadIDs) == 0 {
		return progress, err
	}
	if err := s.deferred.LockMessagesOfItems(ctx); err != nil {
		return progress, err
	}
	// Pinned after the events were read, the caches know all people and channels that they speak of.
	if ctx, err = s.Permissions.Pin(ctx); err != nil {
		return progress, err
	}
	u := newUpdate(s, n)
	err = u.run(ctx)
	progress.Wide = !u.hasManyCrowds()
	return progress, err
}

func (s *Inbox) newsOf(ctx context.Context, events []eventlog.Outline) (news, error) {
	n := news{messages: map[ids.ID]int64{}, posted: map[ids.ID]int64{}}
	runSeqs := map[ids.ID]int64{}
	for _, event := range events {
		switch event.Type {
		case api.EventTypeMessageCreated:
			n.messages[event.ResourceID], n.posted[event.ResourceID] = event.Seq, event.Seq
		case api.EventTypeMessageUpdated, api.EventTypeMessageDeleted:
			n.messages[event.ResourceID] = event.Seq
		case api.EventTypeThreadCreated, api.EventTypeThreadMoved:
			n.threadIDs = append(n.threadIDs, event.ResourceID)
		case api.EventTypeRunStateChanged:
			runSeqs[event.ResourceID] = event.Seq
		}
	}
	runs, err := s.runs.ByIDs(ctx, keysOf(runSeqs))
	for _, run := range runs {
		if !run.FinishedAt.IsZero() {
			n.messages[run.AnchorMessageID] = runSeqs[run.ID]
		}
	}
	return n, err
}

// advanceRebuild adds the next messages of a rebuild, if one is under way, and reports whether it goes on after them.
func (s *Inbox) advanceRebuild(ctx context.Context, n news) (more bool, err error) {
	after, err := s.queries.RebuildPosition(ctx)
	if err != nil || len(after) == 0 {
		return false, err
	}
	messageIDs, err := s.messages.IDsAfter(ctx, after[0], rebuildBatch)
	if err != nil {
		return false, err
	}
	for _, id := range messageIDs {
		if _, known := n.messages[id]; !known {
			n.messages[id] = 0
		}
	}
	if len(messageIDs) < rebuildBatch {
		return false, s.deferred.EndRebuild(ctx)
	}
	return true, s.deferred.AdvanceRebuild(ctx, messageIDs[rebuildBatch-1])
}

func keysOf[V any](m map[ids.ID]V) []ids.ID { return slices.Collect(maps.Keys(m)) }
