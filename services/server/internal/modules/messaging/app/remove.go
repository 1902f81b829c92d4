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
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// removeLeading removes those of some messages with which their threads begin, and the threads that this empties. It
// returns the threads of the other messages.
func (s Eraser) removeLeading(
	ctx context.Context, channelID ids.ID, before time.Time, threadIDs, messageIDs []ids.ID,
) (left []ids.ID, err error) {
	unit := func(ctx context.Context) error {
		threads, err := s.Trimmer.LockWithDependents(ctx, threadIDs, messageIDs)
		if err != nil {
			return err
		}
		found, err := s.queries.Deletable(ctx, messageIDs)
		if err != nil {
			return err
		}
		// A thread may just have moved to where another period holds.
		found = slices.DeleteFunc(found, func(m sqlcgen.DeletableRow) bool { return m.ChannelID != channelID })
		var starts []api.ThreadStart
		found, starts, left = leading(found, threads)
		change := api.ExpiredPayload{ChannelID: channelID}
		if change.RemovedThreadIDs, err = s.leaving(ctx, threads, starts, before); err != nil {
			return err
		}
		change.Threads = slices.DeleteFunc(starts, func(start api.ThreadStart) bool {
			return slices.Contains(change.RemovedThreadIDs, start.ThreadID)
		})
		return s.remove(ctx, change, found)
	}
	err = s.DB.Run(ctx, unit)
	if inUse, ok := errors.AsType[lifecycle.InUseError](err); ok {
		if err = s.deleteIn(ctx, channelID, inUse.MessageIDs); err == nil {
			err = s.DB.Run(ctx, unit)
		}
	}
	return left, err
}

// leading picks from messages in the order of their threads those that follow a thread's beginning without a gap. It
// also returns where these threads begin without them, and the threads of the others.
func leading(
	messages []sqlcgen.DeletableRow, threads map[ids.ID]*chat.Thread,
) (picked []sqlcgen.DeletableRow, starts []api.ThreadStart, left []ids.ID) {
	for _, m := range messages {
		switch last := len(starts) - 1; {
		case m.ThreadSeq == threads[m.ThreadID].FirstSeq:
			starts = append(starts, api.ThreadStart{ThreadID: m.ThreadID, FirstSeq: m.ThreadSeq + 1})
		case last >= 0 && starts[last] == api.ThreadStart{ThreadID: m.ThreadID, FirstSeq: m.ThreadSeq}:
			starts[last].FirstSeq++
		default:
			left = append(left, m.ThreadID)
			continue
		}
		picked = append(picked, m)
	}
	return picked, starts, left
}

// leaving returns the threads that go once they have those beginnings. An empty thread stays while somebody's draft in
// it is younger than the period, because that text is not due yet.
func (s Eraser) leaving(
	ctx context.Context, threads map[ids.ID]*chat.Thread, starts []api.ThreadStart, before time.Time,
) (empty []ids.ID, err error) {
	for _, start := range starts {
		if t := threads[start.ThreadID]; t.Kind != api.ThreadKindMain && start.FirstSeq > t.LastSeq {
			empty = append(empty, t.ID)
		}
	}
	drafted, err := s.Drafts.WrittenSince(ctx, empty, before)
	return slices.DeleteFunc(empty, func(id ids.ID) bool { return slices.Contains(drafted, id) }), err
}

// remove lets the rows of messages and of their locked threads leave, with all that other modules hold of them.
func (s Eraser) remove(ctx context.Context, change api.ExpiredPayload, messages []sqlcgen.DeletableRow) error {
	if len(messages) == 0 && len(change.RemovedThreadIDs) == 0 {
		return nil
	}
	deletion := deletionOf(messages)
	deletion.RemovesRows, deletion.ThreadIDs = true, change.RemovedThreadIDs
	messageIDs := deletion.MessageIDs()
	// Whoever copies a message holds its row, and must have finished before the subscribers look for copies.
	if err := s.deferred.LockForRemoval(ctx, messageIDs); err != nil {
		return err
	}
	if err := s.deleteFiles(ctx, messages); err != nil {
		return err
	}
	if err := txn.Publish(ctx, deletion); err != nil {
		return err
	}
	if err := s.Trimmer.Trim(ctx, change, messageIDs); err != nil {
		return err
	}
	if err := s.deferred.ClearQuotes(ctx, messageIDs); err != nil {
		return err
	}
	if err := s.deferred.RemoveMessages(ctx, messageIDs); err != nil {
		return err
	}
	if err := s.deferred.CheckReferences(ctx); err != nil {
		return err
	}
	gone := slices.Concat(messageIDs, change.RemovedThreadIDs)
	if err := s.Keys.Redact(ctx, gone...); err != nil {
		return err
	}
	return s.Events.Remove(ctx, gone)
}
