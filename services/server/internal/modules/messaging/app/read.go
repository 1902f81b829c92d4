package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// requireReadable decides on the channel that a message was just read from,
// which is right even if its thread has moved since the request began.
func (s *Service) requireReadable(ctx context.Context, channelID ids.ID) error {
	return s.Authorizer.Require(ctx, authorize.MessageRead, authorize.Channel(channelID))
}

// Get returns a message.
func (s *Service) Get(ctx context.Context, id ids.ID) (api.Message, error) {
	m, err := s.loadOwn(ctx, id)
	if err != nil {
		return api.Message{}, err
	}
	if err := s.requireReadable(ctx, m.ChannelID); err != nil {
		return api.Message{}, err
	}
	return m, nil
}

// History returns one page of a thread.
func (s *Service) History(
	ctx context.Context,
	threadID ids.ID,
	p api.ListThreadMessagesParams,
) (result api.MessagePage, err error) {
	thread, err := s.Threads.Thread(ctx, threadID)
	if err != nil {
		return result, err
	}
	if err := s.requireReadable(ctx, thread.ChannelID); err != nil {
		return result, err
	}
	from, to, err := window(p, thread.FirstSeq, thread.LastSeq)
	if err != nil {
		return result, err
	}
	result.HasMoreBefore, result.HasMoreAfter = from > thread.FirstSeq &&
		thread.LastSeq >= thread.FirstSeq, to < thread.LastSeq
	result.Items, err = s.loadRange(ctx, actor.From(ctx).ID, threadID, from, to)
	if err != nil || thread.Kind != api.ThreadKindMain {
		return result, err
	}
	parentIDs := make([]ids.ID, len(result.Items))
	for i, m := range result.Items {
		parentIDs[i] = m.ID
	}
	result.Threads, err = s.Threads.ReadableThreadsUnder(ctx, parentIDs)
	return result, err
}

// window returns the first and last thread_seq of a page. They can be
// computed because a thread has no gaps between its first and its last message.
func window(p api.ListThreadMessagesParams, first, last int64) (from, to int64, err error) {
	size := int64(p.Limit)
	switch {
	case p.BeforeSeq != nil && (p.AfterSeq != nil || p.AroundSeq != nil), p.AfterSeq != nil && p.AroundSeq != nil:
		return 0, 0, errs.Invalid("#query", "invalid", "Give only one of before_seq, after_seq and around_seq.")
	case p.AfterSeq != nil:
		after := max(*p.AfterSeq, first-1)
		return after + 1, min(after+size, last), nil
	case p.BeforeSeq != nil:
		to = max(*p.BeforeSeq, first) - 1
	case p.AroundSeq != nil:
		to = max(*p.AroundSeq+(size-1)/2, first-1+size)
	default:
		to = last
	}
	to = min(to, last)
	return max(to-size+1, first), to, nil
}

// Pins lists the pinned messages of a channel.
func (s *Service) Pins(ctx context.Context, channelID ids.ID, p page.Request) (none api.MessageList, err error) {
	if err := s.requireReadable(ctx, channelID); err != nil {
		return none, err
	}
	rows, err := s.queries.Pinned(ctx, sqlcgen.PinnedParams{ChannelID: channelID, Cursor: p.Cursor, Fetch: p.Fetch()})
	if err != nil {
		return none, err
	}
	return s.list(ctx, p, rows)
}

// Mentions lists the readable messages in which others mention the caller.
func (s *Service) Mentions(ctx context.Context, p page.Request) (none api.MessageList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.MessageList, authorize.Instance()); err != nil {
		return none, err
	}
	visible, err := s.Authorizer.VisibleChannels(ctx)
	if err != nil {
		return none, err
	}
	rows, err := s.queries.MessagesMentioning(ctx, sqlcgen.MessagesMentioningParams{
		PrincipalID: actor.From(ctx).ID, VisibleChannelIDs: visible, Cursor: p.Cursor, Fetch: p.Fetch(),
	})
	if err != nil {
		return none, err
	}
	return s.list(ctx, p, rows)
}

func (s *Service) list(ctx context.Context, p page.Request, rows []sqlcgen.Message) (list api.MessageList, err error) {
	rows, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Message) (sqlcgen.Message, ids.ID) {
		return row, row.ID
	})
	list.Items, err = s.views(ctx, actor.From(ctx).ID, rows)
	return list, err
}

// Revisions lists the earlier texts of a message.
func (s *Service) Revisions(ctx context.Context, id ids.ID, p page.Request) (list api.RevisionList, err error) {
	m, err := s.row(ctx, id)
	if err != nil {
		return list, err
	}
	if err := s.requireReadable(ctx, m.ChannelID); err != nil {
		return list, err
	}
	rows, err := s.queries.Revisions(ctx, sqlcgen.RevisionsParams{MessageID: id, Cursor: p.Cursor, Fetch: p.Fetch()})
	list.Items, list.NextCursor = page.Cut(p, rows, func(r sqlcgen.MessageRevision) (api.Revision, ids.ID) {
		return api.Revision{ID: r.ID, ContentMd: r.ContentMd, CreatedAt: r.CreatedAt, ReplacedAt: r.ReplacedAt}, r.ID
	})
	return list, err
}

// CountUnread implements inbox.UnreadCounter.
func (s *Service) CountUnread(ctx context.Context, readerIDs []ids.ID, states []api.ReadState) error {
	p := sqlcgen.CountUnreadParams{Max: int64(s.Config.Sync.UnreadCountMax)}
	var behind []*api.ReadState
	for i, state := range states {
		if state.LastReadSeq < state.LastSeq {
			behind = append(behind, &states[i])
			p.ReaderIDs = append(p.ReaderIDs, readerIDs[i])
			p.ThreadIDs = append(p.ThreadIDs, state.ThreadID)
			p.ReadSeqs = append(p.ReadSeqs, state.LastReadSeq)
			p.LastSeqs = append(p.LastSeqs, state.LastSeq)
		}
	}
	if len(behind) == 0 {
		return nil
	}
	rows, err := s.queries.CountUnread(ctx, p)
	for i, row := range rows {
		behind[i].UnreadCount, behind[i].MentionCount = int(row.UnreadCount), int(row.MentionCount)
	}
	return err
}

// MentioningThreads implements messaging.Reader.
func (s *Service) MentioningThreads(ctx context.Context, principalID ids.ID, mentions int) ([]ids.ID, error) {
	return s.queries.MentioningThreads(ctx, sqlcgen.MentioningThreadsParams{
		PrincipalID: principalID, Fetch: int64(mentions),
	})
}
