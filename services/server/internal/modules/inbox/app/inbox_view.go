package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

// views returns the cards and the rows as items, with their threads, messages and runs as they are now. It leaves out
// what has been deleted, or moved beyond the caller's rights, since the follower saw it.
func (s *Inbox) views(ctx context.Context, cards []inbox.Card, rows []sqlcgen.ItemsRow) ([]api.InboxItem, error) {
	var all []api.InboxItem
	var threadIDs, messageIDs, runIDs []ids.ID
	for _, card := range cards {
		m := card.Message
		all = append(all, api.InboxItem{
			ID: m.ID, Kind: api.InboxItemKind(m.Components[0].Kind), ThreadID: m.ThreadID, Unread: true,
			MessageID: m.ID, Message: m, RunID: card.Run.ID, Run: card.Run, OccurredAt: m.CreatedAt,
		})
		threadIDs = append(threadIDs, m.ThreadID)
	}
	for _, row := range rows {
		item := api.InboxItem{
			ID: row.ID, Kind: api.InboxItemKind(row.Kind), ThreadID: row.ThreadID, Unread: row.Unread,
			MessageID: row.MessageID,
		}
		if item.Kind == api.InboxItemKindRunEnded {
			item.RunID, runIDs = row.ID, append(runIDs, row.ID)
		}
		all = append(all, item)
		threadIDs = append(threadIDs, row.ThreadID)
		messageIDs = append(messageIDs, row.MessageID)
	}
	if len(all) == 0 {
		return nil, nil
	}
	var messages []api.Message
	var runs []api.Run
	if err := s.DB.Together(ctx,
		func(ctx context.Context) (err error) { runs, err = s.runs.ByIDs(ctx, runIDs); return err },
		func(ctx context.Context) (err error) {
			messages, err = s.messages.LoadAsCaller(ctx, messageIDs...)
			return err
		},
	); err != nil {
		return nil, err
	}
	// The threads come last, so that nothing is shown that was written after a thread had moved away.
	threads, err := s.Threads.ReadableThreads(ctx, threadIDs)
	if err != nil {
		return nil, err
	}
	threadOf := byID(threads, func(t api.Thread) ids.ID { return t.ID })
	messageOf := byID(messages, func(m api.Message) ids.ID { return m.ID })
	runOf := byID(runs, func(r api.Run) ids.ID { return r.ID })
	var items []api.InboxItem
	for i, item := range all {
		if i >= len(cards) {
			item.Message, item.Run = messageOf[item.MessageID], runOf[item.RunID]
			if item.Message.ID != item.MessageID || item.Run.ID != item.RunID {
				continue // It has left since the row was read.
			}
			if item.OccurredAt = item.Message.CreatedAt; item.MessageID == ids.None {
				item.OccurredAt = item.Run.FinishedAt
			}
		}
		if thread, readable := threadOf[item.ThreadID]; readable && item.Message.DeletedAt.IsZero() {
			item.Thread, item.ChannelID = thread, thread.ChannelID
			items = append(items, item)
		}
	}
	return items, nil
}

func byID[T any](list []T, id func(T) ids.ID) map[ids.ID]T {
	index := make(map[ids.ID]T, len(list))
	for _, element := range list {
		index[id(element)] = element
	}
	return index
}
