package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/chat/domain"
)

var _ chat.Importer = (*Service)(nil)

// SpaceNamed implements chat.Importer.
func (s *Service) SpaceNamed(ctx context.Context, name string) (none api.Space, _ []chat.Channel, err error) {
	spaces, err := s.allSpaces.Get(ctx)
	if err != nil {
		return none, nil, err
	}
	key := input.NameKey(name)
	i := slices.IndexFunc(spaces, func(space sqlcgen.Space) bool { return space.NameKey == key })
	if i < 0 {
		return none, nil, errs.Missing()
	}
	all, err := s.inSpaces.Get(ctx)
	if err != nil {
		return none, nil, err
	}
	elsewhere := func(c chat.Channel) bool { return c.SpaceID != spaces[i].ID }
	return spaceView(spaces[i]), slices.DeleteFunc(slices.Clone(all.channels), elsewhere), nil
}

// ConversationOf implements chat.Importer.
func (s *Service) ConversationOf(ctx context.Context, memberIDs []ids.ID) (chat.Channel, error) {
	row, err := s.queries.DMBetween(ctx, ids.Set(memberIDs))
	return s.channelView(row, sqlcgen.Space{}), errs.OrMissing(err)
}

// ThreadsUnder implements chat.Importer.
func (s *Service) ThreadsUnder(ctx context.Context, parentIDs []ids.ID) (map[ids.ID]ids.ID, error) {
	under := map[ids.ID]ids.ID{}
	if len(parentIDs) == 0 {
		return under, nil
	}
	rows, err := s.queries.ThreadsUnder(ctx, parentIDs)
	for _, row := range rows {
		under[row.ParentMessageID] = row.ID
	}
	return under, err
}

// ImportSpace implements chat.Importer.
func (s *Service) ImportSpace(ctx context.Context, name string) (api.Space, error) {
	row, err := s.insertSpace(ctx, api.SpaceCreate{Name: name})
	return spaceView(row), err
}

// ImportChannel implements chat.Importer.
func (s *Service) ImportChannel(ctx context.Context, c chat.ImportedChannel) (chat.Channel, error) {
	p := sqlcgen.CreateChannelParams{
		ID: ids.New(), SpaceID: c.SpaceID, Kind: c.Kind, Name: c.Name, NameKey: input.NameKey(c.Name), Topic: c.Topic,
		Private: c.Private, Archived: c.Archived, AutoJoin: c.AutoJoin, Posting: c.Posting, CreatedAt: c.CreatedAt,
	}
	if c.Kind == api.ChannelKindDm {
		p.MemberIDs = ids.Set(c.MemberIDs)
	}
	channel, err := s.insertChannel(ctx, p, c.CreatedBy)
	if err != nil || c.Kind == api.ChannelKindDm {
		return channel, err
	}
	if err := s.rights.AnnounceNew(ctx, placeOf(channel)); err != nil {
		return channel, err
	}
	return channel, s.auditChannel(ctx, "channel.created", chat.Channel{}, channel)
}

// ImportThreads implements chat.Importer.
func (s *Service) ImportThreads(ctx context.Context, channelID ids.ID, threads []chat.ImportedThread) error {
	if len(threads) == 0 {
		return nil
	}
	channel, err := s.Channel(ctx, channelID)
	if err != nil {
		return err
	}
	p := sqlcgen.ImportThreadsParams{ChannelID: channelID, OperatorAgentID: channel.Operator}
	for _, t := range threads {
		row := sqlcgen.Thread{
			FirstSeq:        1,
			ID:              t.ID,
			ChannelID:       channelID,
			Kind:            api.ThreadKindThread,
			State:           api.ThreadStateOpen,
			Title:           t.Title,
			TitleSource:     api.TitleSourceUser,
			ParentMessageID: t.Parent,
			TagIDs:          append([]ids.ID{}, t.TagIDs...),
			OperatorAgentID: channel.Operator,
			CreatedBy:       t.CreatedBy,
			Version:         1,
			CreatedAt:       t.CreatedAt,
		}
		if t.Closed {
			row.State = api.ThreadStateClosed
		}
		for _, tagID := range t.TagIDs {
			p.TaggedIDs, p.TagIDs = append(p.TaggedIDs, t.ID), append(p.TagIDs, tagID)
		}
		if t.Title == "" {
			row.TitleSource, row.TitleMessageID = api.TitleSourceDerived, t.Quoted
			row.Title = domain.DeriveTitle(t.QuotedText, s.Config.Message.DerivedTitleMaxChars)
		}
		s.locksOf(ctx).threads[row.ID] = new(threadView(row))
		p.IDs = append(p.IDs, row.ID)
		p.States = append(p.States, string(row.State))
		p.Titles = append(p.Titles, row.Title)
		p.TitleSources = append(p.TitleSources, string(row.TitleSource))
		p.QuotedIDs = append(p.QuotedIDs, row.TitleMessageID)
		p.ParentIDs = append(p.ParentIDs, row.ParentMessageID)
		p.AuthorIDs = append(p.AuthorIDs, row.CreatedBy)
		p.Times = append(p.Times, row.CreatedAt)
	}
	return s.deferred.ImportThreads(ctx, p)
}

// ImportTags implements chat.Importer.
func (s *Service) ImportTags(ctx context.Context, channelID ids.ID, names []string) (map[string]ids.ID, error) {
	tagIDs := map[string]ids.ID{}
	for _, name := range names {
		p := sqlcgen.ImportTagParams{ID: ids.New(), ChannelID: channelID, Name: name, NameKey: input.NameKey(name)}
		row, err := s.queries.ImportTag(ctx, p)
		if err == nil && row.ID == p.ID {
			err = s.announceTag(ctx, api.EventTypeChannelTagCreated, row)
		}
		if err != nil {
			return nil, err
		}
		tagIDs[name] = row.ID
	}
	return tagIDs, nil
}

// importedInto are the threads of one unit of work that NextImportedSeq has advanced.
type importedInto map[ids.ID]*chat.Thread

// NextImportedSeq implements chat.Importer.
func (s *Service) NextImportedSeq(ctx context.Context, thread *chat.Thread, writtenAt time.Time) int64 {
	advanced := txn.Local[importedInto](ctx)
	if *advanced == nil {
		*advanced = importedInto{}
		txn.BeforeCommit(ctx, s.writeImportedSeqs)
	}
	(*advanced)[thread.ID] = thread
	if thread.ImportedSeq == thread.LastSeq {
		thread.ImportedSeq++
	}
	thread.LastSeq++
	if writtenAt.After(thread.LastMessageAt) {
		thread.LastMessageAt = writtenAt
	}
	return thread.LastSeq
}

func (s *Service) writeImportedSeqs(ctx context.Context) error {
	var p sqlcgen.AdvanceImportedThreadsParams
	for _, t := range *txn.Local[importedInto](ctx) {
		p.IDs = append(p.IDs, t.ID)
		p.LastSeqs = append(p.LastSeqs, t.LastSeq)
		p.ImportedSeqs = append(p.ImportedSeqs, t.ImportedSeq)
		p.Times = append(p.Times, t.LastMessageAt)
	}
	return s.deferred.AdvanceImportedThreads(ctx, p)
}
