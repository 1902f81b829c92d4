package app

import (
	"context"
	"fmt"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// expiry is how far the removal of one channel's old messages has come.
//
// Rows leave only from the front of a thread, which so never has a gap. Nearly always the oldest messages stand there,
// and a walk by age removes them all, each thread at about the time of its parent. An import can put old messages behind
// younger ones. Such threads are then worked through from their front, and what is still out of reach becomes a
// tombstone, which leaves with the messages before it.
type expiry struct {
	Eraser
	channelID    ids.ID
	lastMessage  sqlcgen.OldestMessagesRow
	lastThreadID ids.ID
	// disordered are the threads in which the walk by age has had to leave a message.
	disordered []ids.ID
}

// Expiry implements messaging.Eraser.
func (s Eraser) Expiry(channelID ids.ID) messaging.Expiry {
	e := &expiry{Eraser: s, channelID: channelID}
	stages := []messaging.Expiry{e.removeByAge, e.removeByPlace, e.deleteRest, e.removeEmptyThreads}
	return func(ctx context.Context, before time.Time, limit int) (bool, error) {
		for ; len(stages) > 0; stages = stages[1:] {
			if more, err := stages[0](ctx, before, limit); more || err != nil {
				return more, err
			}
		}
		return false, nil
	}
}

// nextByAge returns the next messages of a walk by age. At its end it returns none, and another walk can begin.
func (e *expiry) nextByAge(ctx context.Context, before time.Time, limit int) ([]sqlcgen.OldestMessagesRow, error) {
	oldest, err := e.queries.OldestMessages(ctx, sqlcgen.OldestMessagesParams{
		ChannelID: e.channelID, Before: before, Fetch: int64(limit),
		AfterTime: e.lastMessage.CreatedAt, AfterSeq: e.lastMessage.ThreadSeq, AfterID: e.lastMessage.ID,
	})
	if e.lastMessage = (sqlcgen.OldestMessagesRow{}); len(oldest) > 0 {
		e.lastMessage = oldest[len(oldest)-1]
	}
	return oldest, err
}

func (e *expiry) removeByAge(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	oldest, err := e.nextByAge(ctx, before, limit)
	if err != nil || len(oldest) == 0 {
		return false, err
	}
	messageIDs, threadIDs := make([]ids.ID, len(oldest)), make([]ids.ID, len(oldest))
	for i, m := range oldest {
		messageIDs[i], threadIDs[i] = m.ID, m.ThreadID
	}
	disordered, err := e.removeLeading(ctx, e.channelID, before, threadIDs, messageIDs)
	if len(disordered) > 0 {
		e.disordered = ids.Set(append(e.disordered, disordered...))
	}
	return true, err
}

func (e *expiry) removeByPlace(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	if len(e.disordered) == 0 {
		return false, nil
	}
	threadID := e.disordered[0]
	front, err := e.queries.FrontMessages(ctx, sqlcgen.FrontMessagesParams{
		ThreadID: threadID, ChannelID: e.channelID, Fetch: int64(limit),
	})
	if err != nil {
		return false, err
	}
	var messageIDs []ids.ID
	for _, m := range front {
		if !m.CreatedAt.Before(before) {
			break
		}
		messageIDs = append(messageIDs, m.ID)
	}
	if len(messageIDs) == 0 {
		e.disordered = e.disordered[1:]
		return true, nil
	}
	left, err := e.removeLeading(ctx, e.channelID, before, []ids.ID{threadID}, messageIDs)
	if err == nil && len(left) > 0 {
		err = fmt.Errorf("thread %s does not begin at its first_seq", threadID)
	}
	return true, err
}

func (e *expiry) deleteRest(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	oldest, err := e.nextByAge(ctx, before, limit)
	var messageIDs []ids.ID
	for _, m := range oldest {
		if m.DeletedAt.IsZero() && m.Kind != api.MessageKindSystem {
			messageIDs = append(messageIDs, m.ID)
		}
	}
	if err != nil || len(messageIDs) == 0 {
		return len(oldest) > 0, err
	}
	return true, e.deleteIn(ctx, e.channelID, messageIDs)
}

// removeEmptyThreads removes the old threads in which nobody ever wrote, and those that a draft had kept.
func (e *expiry) removeEmptyThreads(ctx context.Context, before time.Time, limit int) (more bool, err error) {
	empty, err := e.Trimmer.EmptyThreads(ctx, e.channelID, before, e.lastThreadID, limit)
	if err != nil || len(empty) == 0 {
		return false, err
	}
	e.lastThreadID = empty[len(empty)-1]
	return true, e.DB.Run(ctx, func(ctx context.Context) error {
		threads, err := e.Trimmer.LockWithDependents(ctx, empty, nil)
		if err != nil {
			return err
		}
		var starts []api.ThreadStart
		for _, t := range threads {
			if t.ChannelID == e.channelID {
				starts = append(starts, api.ThreadStart{ThreadID: t.ID, FirstSeq: t.FirstSeq})
			}
		}
		leaving, err := e.leaving(ctx, threads, starts, before)
		if err != nil {
			return err
		}
		return e.remove(ctx, api.ExpiredPayload{ChannelID: e.channelID, RemovedThreadIDs: leaving}, nil)
	})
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
