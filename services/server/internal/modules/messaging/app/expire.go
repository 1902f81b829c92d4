package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// expiry is how far the removal of one channel's old messages has come.
//
// It walks the messages by age. Rows leave only from the front of a thread, which so never has a gap. An old message
// behind a younger one becomes a tombstone, and a later walk removes it once it is at the front. Last come the threads
// in which nobody ever wrote.
type expiry struct {
	Eraser
	channelID    ids.ID
	lastMessage  sqlcgen.OldestMessagesRow
	messagesDone bool
	lastThreadID ids.ID
}

// Expiry implements messaging.Eraser.
func (s Eraser) Expiry(channelID ids.ID) messaging.Expiry {
	e := &expiry{Eraser: s, channelID: channelID}
	return func(ctx context.Context, before time.Time, limit int) (bool, error) {
		if !e.messagesDone {
			if err := e.nextMessages(ctx, before, limit); err != nil || !e.messagesDone {
				return true, err
			}
		}
		return e.nextThreads(ctx, before, limit)
	}
}

func (e *expiry) nextMessages(ctx context.Context, before time.Time, limit int) error {
	oldest, err := e.queries.OldestMessages(ctx, sqlcgen.OldestMessagesParams{
		ChannelID: e.channelID, Before: before, Fetch: int64(limit),
		AfterTime: e.lastMessage.CreatedAt, AfterSeq: e.lastMessage.ThreadSeq, AfterID: e.lastMessage.ID,
	})
	if err != nil {
		return err
	}
	if len(oldest) == 0 {
		e.messagesDone = true
		return nil
	}
	messageIDs, threadIDs := make([]ids.ID, len(oldest)), make([]ids.ID, len(oldest))
	for i, m := range oldest {
		messageIDs[i], threadIDs[i] = m.ID, m.ThreadID
	}
	remove := func(ctx context.Context) error { return e.removeLeading(ctx, threadIDs, messageIDs) }
	err = e.DB.Run(ctx, remove)
	if inUse, ok := errors.AsType[lifecycle.InUseError](err); ok {
		if err = e.Eraser.Delete(ctx, inUse.MessageIDs); err == nil {
			err = e.DB.Run(ctx, remove)
		}
	}
	if err != nil {
		return err
	}
	e.lastMessage = oldest[len(oldest)-1]
	// The rows that have left are not found again.
	return e.deleteRest(ctx, messageIDs)
}

// removeLeading removes those of the messages with which their threads begin, and the threads that this empties.
func (e *expiry) removeLeading(ctx context.Context, threadIDs, messageIDs []ids.ID) error {
	threads, err := e.Trimmer.LockWithDependents(ctx, threadIDs, messageIDs)
	if err != nil {
		return err
	}
	found, err := e.queries.Deletable(ctx, messageIDs)
	if err != nil {
		return err
	}
	var leading []sqlcgen.DeletableRow
	var starts []api.ThreadStart
	for _, m := range found {
		switch last := len(starts) - 1; {
		case m.ChannelID != e.channelID: // Its thread has just moved to where another period holds.
			continue
		case m.ThreadSeq == threads[m.ThreadID].FirstSeq:
			starts = append(starts, api.ThreadStart{ThreadID: m.ThreadID, FirstSeq: m.ThreadSeq + 1})
		case last >= 0 && starts[last] == api.ThreadStart{ThreadID: m.ThreadID, FirstSeq: m.ThreadSeq}:
			starts[last].FirstSeq++
		default:
			continue
		}
		leading = append(leading, m)
	}
	change := api.ExpiredPayload{ChannelID: e.channelID}
	for _, start := range starts {
		if leavesAt(threads[start.ThreadID], start.FirstSeq) {
			change.RemovedThreadIDs = append(change.RemovedThreadIDs, start.ThreadID)
		} else {
			change.Threads = append(change.Threads, start)
		}
	}
	return e.remove(ctx, change, leading)
}

// leavesAt reports whether a thread goes once it begins at firstSeq.
func leavesAt(thread *chat.Thread, firstSeq int64) bool {
	return thread.Kind != api.ThreadKindMain && firstSeq > thread.LastSeq
}

// deleteRest turns the old messages that stand behind a younger one into tombstones.
func (e *expiry) deleteRest(ctx context.Context, messageIDs []ids.ID) error {
	rest, err := e.queries.Deletable(ctx, messageIDs)
	rest = slices.DeleteFunc(rest, func(m sqlcgen.DeletableRow) bool {
		return m.ChannelID != e.channelID || !m.DeletedAt.IsZero() || m.Kind == api.MessageKindSystem
	})
	if err != nil || len(rest) == 0 {
		return err
	}
	return e.Eraser.Delete(ctx, deletionOf(rest).MessageIDs())
}

func (e *expiry) nextThreads(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	empty, err := e.Trimmer.EmptyThreads(ctx, e.channelID, before, e.lastThreadID, limit)
	if err != nil || len(empty) == 0 {
		return false, err
	}
	e.lastThreadID = empty[len(empty)-1]
	return len(empty) == limit, e.DB.Run(ctx, func(ctx context.Context) error {
		threads, err := e.Trimmer.LockWithDependents(ctx, empty, nil)
		if err != nil {
			return err
		}
		change := api.ExpiredPayload{ChannelID: e.channelID}
		for _, id := range empty {
			if t := threads[id]; t != nil && t.ChannelID == e.channelID && leavesAt(t, t.FirstSeq) {
				change.RemovedThreadIDs = append(change.RemovedThreadIDs, id)
			}
		}
		return e.remove(ctx, change, nil)
	})
}

// remove lets the rows of messages and of their locked threads leave, with all that other modules hold of them.
func (e *expiry) remove(ctx context.Context, change api.ExpiredPayload, messages []sqlcgen.DeletableRow) error {
	if len(messages) == 0 && len(change.RemovedThreadIDs) == 0 {
		return nil
	}
	deletion := deletionOf(messages)
	deletion.RemovesRows, deletion.ThreadIDs = true, change.RemovedThreadIDs
	messageIDs := deletion.MessageIDs()
	// Whoever copies a message holds its row, and must have finished before the subscribers look for copies.
	if err := e.deferred.LockForRemoval(ctx, messageIDs); err != nil {
		return err
	}
	if err := e.deleteFiles(ctx, messages); err != nil {
		return err
	}
	if err := txn.Publish(ctx, deletion); err != nil {
		return err
	}
	if err := e.Trimmer.Trim(ctx, change, messageIDs); err != nil {
		return err
	}
	if err := e.deferred.ClearQuotes(ctx, messageIDs); err != nil {
		return err
	}
	if err := e.deferred.RemoveMessages(ctx, messageIDs); err != nil {
		return err
	}
	gone := slices.Concat(messageIDs, change.RemovedThreadIDs)
	if err := e.Keys.Redact(ctx, gone...); err != nil {
		return err
	}
	return e.Events.Remove(ctx, gone)
}

// Preview implements messaging.Eraser.
func (s Eraser) Preview(ctx context.Context, channelIDs []ids.ID, before time.Time) (api.RetentionPreview, error) {
	preview := api.RetentionPreview{Before: before}
	for _, id := range channelIDs {
		count, err := s.queries.CountWrittenBefore(ctx, sqlcgen.CountWrittenBeforeParams{ChannelID: id, Before: before})
		if err != nil {
			return preview, err
		}
		preview.Messages += count.Messages
		preview.WithFiles += count.WithFiles
		preview.Pinned += count.Pinned
		preview.Channels += min(count.Messages, 1)
	}
	return preview, nil
}
