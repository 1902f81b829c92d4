package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

func threadView(t sqlcgen.Thread) chat.Thread {
	return chat.Thread{TitleMessageID: t.TitleMessageID, LastAgentID: t.LastAgentID, Thread: api.Thread{
		ID:              t.ID,
		ChannelID:       t.ChannelID,
		Kind:            t.Kind,
		State:           t.State,
		Title:           t.Title,
		TitleSource:     t.TitleSource,
		ParentMessageID: t.ParentMessageID,
		TagIDs:          t.TagIDs,
		OperatorAgentID: t.OperatorAgentID,
		FirstSeq:        t.FirstSeq,
		LastSeq:         t.LastSeq,
		ImportedSeq:     t.ImportedSeq,
		LastMessageAt:   t.LastMessageAt,
		CreatedBy:       t.CreatedBy,
		Version:         t.Version,
		CreatedAt:       t.CreatedAt,
	}}
}

// Thread implements chat.ThreadReader.
func (s *Service) Thread(ctx context.Context, id ids.ID) (chat.Thread, error) {
	if txn.InUnit(ctx) {
		if thread := s.locksOf(ctx).threads[id]; thread != nil {
			return *thread, nil
		}
	}
	row, err := s.queries.Thread(ctx, id)
	return threadView(row), errs.OrMissing(err)
}

// ReadableThreads implements chat.ThreadReader.
func (s *Service) ReadableThreads(ctx context.Context, threadIDs []ids.ID) ([]api.Thread, error) {
	visible, err := s.Authorizer.VisibleChannels(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.queries.VisibleThreads(ctx, sqlcgen.VisibleThreadsParams{
		IDs: ids.Set(threadIDs), VisibleChannelIDs: visible,
	})
	threads := make([]api.Thread, len(rows))
	for i, row := range rows {
		threads[i] = threadView(row).Thread
	}
	return threads, err
}

// ThreadUnder implements chat.ThreadReader.
func (s *Service) ThreadUnder(ctx context.Context, messageID ids.ID) (ids.ID, error) {
	under, err := s.ThreadsUnder(ctx, []ids.ID{messageID})
	return under[messageID], err
}

// ReadableThreadsUnder implements chat.ThreadReader.
func (s *Service) ReadableThreadsUnder(ctx context.Context, parentIDs []ids.ID) (threads []api.Thread, err error) {
	rows, err := s.queries.ThreadsUnder(ctx, parentIDs)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		readable, err := s.Authorizer.Allows(ctx, authorize.ThreadRead, authorize.Channel(row.ChannelID))
		if err != nil {
			return nil, err
		}
		if readable {
			threads = append(threads, threadView(row).Thread)
		}
	}
	return threads, nil
}

// HideUnreadableTitle implements chat.ThreadReader.
func (s *Service) HideUnreadableTitle(ctx context.Context, thread api.Thread) (api.Thread, error) {
	reads, err := s.Authorizer.Allows(ctx, authorize.ThreadRead, authorize.Channel(thread.ChannelID))
	if !reads && thread.TitleSource == api.TitleSourceDerived {
		thread.Title = ""
	}
	return thread, err
}

// ThreadsByID implements chat.ThreadReader.
func (s *Service) ThreadsByID(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]api.Thread, error) {
	rows, err := s.queries.ThreadsByID(ctx, threadIDs)
	threads := make(map[ids.ID]api.Thread, len(rows))
	for _, row := range rows {
		threads[row.ID] = threadView(row).Thread
	}
	return threads, err
}

// Ends implements chat.ThreadReader.
func (s *Service) Ends(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]chat.ThreadEnd, error) {
	rows, err := s.queries.LastSeqs(ctx, threadIDs)
	ends := make(map[ids.ID]chat.ThreadEnd, len(rows))
	for _, row := range rows {
		ends[row.ID] = chat.ThreadEnd{
			LastSeq: row.LastSeq, ImportedSeq: row.ImportedSeq, Closed: row.State == api.ThreadStateClosed,
		}
	}
	return ends, err
}

// Newest implements chat.ThreadReader.
func (s *Service) Newest(ctx context.Context, channelIDs []ids.ID, perChannel int) ([]ids.ID, error) {
	return s.queries.NewestThreads(ctx, sqlcgen.NewestThreadsParams{
		VisibleChannelIDs: channelIDs, PerChannel: int64(perChannel),
	})
}

// QuotingThreads implements chat.ThreadReader.
func (s *Service) QuotingThreads(ctx context.Context, messageID ids.ID) ([]ids.ID, error) {
	return s.queries.QuotingThreads(ctx, messageID)
}
