package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/messaging/adapters/postgres/sqlcgen"
)

// views turns rows into messages with a fixed number of queries. Unless
// viewerID is zero, they show that principal's own reactions.
func (s *Service) views(ctx context.Context, viewerID ids.ID, rows []sqlcgen.Message) ([]api.Message, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	messages := make([]api.Message, len(rows))
	byID := make(map[ids.ID]*api.Message, len(rows))
	var all []ids.ID
	for i, row := range rows {
		author, err := s.People.Principal(ctx, row.AuthorPrincipalID)
		if err != nil {
			return nil, err
		}
		messages[i] = view(row, author.Ref())
		byID[row.ID], all = &messages[i], append(all, row.ID)
	}
	return messages, s.DB.Together(ctx, func(ctx context.Context) error {
		mentions, err := s.queries.Mentions(ctx, all)
		for _, mention := range mentions {
			m := byID[mention.MessageID]
			m.MentionIDs = append(m.MentionIDs, mention.PrincipalID)
		}
		return err
	}, func(ctx context.Context) error {
		reactions, err := s.queries.Reactions(ctx, sqlcgen.ReactionsParams{MessageIDs: all, ViewerID: viewerID})
		for _, reaction := range reactions {
			m := byID[reaction.MessageID]
			m.Reactions = append(m.Reactions, api.Reaction{Emoji: reaction.Emoji, Count: int(reaction.Count)})
			if reaction.Mine {
				m.MyReactions = append(m.MyReactions, reaction.Emoji)
			}
		}
		return err
	}, func(ctx context.Context) error { return s.addAttachments(ctx, rows, messages) })
}

// addAttachments asks files only about the messages that have any.
func (s *Service) addAttachments(ctx context.Context, rows []sqlcgen.Message, messages []api.Message) error {
	var withFiles []ids.ID
	for _, row := range rows {
		if row.HasAttachments {
			withFiles = append(withFiles, row.ID)
		}
	}
	if len(withFiles) == 0 {
		return nil
	}
	attachments, err := s.Attachments.ForMessages(ctx, withFiles)
	for i := range messages {
		messages[i].Attachments = attachments[messages[i].ID]
	}
	return err
}

func view(m sqlcgen.Message, author api.PrincipalRef) api.Message {
	return api.Message{
		ID: m.ID, ThreadID: m.ThreadID, ChannelID: m.ChannelID, ThreadSeq: m.ThreadSeq, Author: author, ClientMsgID: m.ClientMsgID,
		Origin: m.Origin, Kind: m.Kind, ContentMd: m.ContentMd, ContentFormat: int(m.ContentFormat), Silent: m.Silent,
		Pinned: m.Pinned, Components: m.Components, SystemCode: string(m.SystemCode), ReplyToMessageID: m.ReplyToMessageID, RunID: m.RunID,
		TriggerState: api.TriggerState(m.TriggerState), TriggerStateReason: string(m.TriggerStateReason),
		Version: m.Version, CreatedAt: m.CreatedAt, EditedAt: m.EditedAt, DeletedAt: m.DeletedAt,
	}
}

// row returns one message as it is stored, or errs.Missing.
func (s *Service) row(ctx context.Context, id ids.ID) (sqlcgen.Message, error) {
	rows, err := s.queries.Messages(ctx, []ids.ID{id})
	if err != nil {
		return sqlcgen.Message{}, err
	} else if len(rows) == 0 {
		return sqlcgen.Message{}, errs.Missing()
	}
	return rows[0], nil
}

// loadOwn returns one message as the actor sees it, or errs.Missing.
func (s *Service) loadOwn(ctx context.Context, id ids.ID) (api.Message, error) {
	messages, err := s.LoadAsCaller(ctx, id)
	if err != nil {
		return api.Message{}, err
	} else if len(messages) == 0 {
		return api.Message{}, errs.Missing()
	}
	return messages[0], nil
}

func (s *Service) load(ctx context.Context, viewerID ids.ID, messageIDs []ids.ID) ([]api.Message, error) {
	if len(messageIDs) == 0 {
		return nil, nil
	}
	rows, err := s.queries.Messages(ctx, messageIDs)
	if err != nil {
		return nil, err
	}
	return s.views(ctx, viewerID, rows)
}

// Load implements messaging.Reader.
func (s *Service) Load(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error) {
	if len(messageIDs) == 1 {
		if m := beingPosted(ctx, messageIDs[0]); m != nil {
			return []api.Message{*m}, nil
		}
	}
	return s.load(ctx, ids.None, messageIDs)
}

// LoadAsCaller implements messaging.Reader.
func (s *Service) LoadAsCaller(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error) {
	return s.load(ctx, actor.From(ctx).ID, messageIDs)
}

// Hold implements messaging.Reader.
func (s *Service) Hold(ctx context.Context, messageIDs ...ids.ID) ([]api.Message, error) {
	rows, err := s.queries.HoldMessages(ctx, messageIDs)
	if err != nil {
		return nil, err
	}
	messages := make([]api.Message, len(rows))
	for i, row := range rows {
		messages[i] = view(row, api.PrincipalRef{ID: row.AuthorPrincipalID})
	}
	return messages, s.addAttachments(ctx, rows, messages)
}

// Range implements messaging.Reader.
func (s *Service) Range(ctx context.Context, threadID ids.ID, from, to int64) ([]api.Message, error) {
	return s.loadRange(ctx, ids.None, threadID, from, to)
}

func (s *Service) loadRange(ctx context.Context, viewerID, threadID ids.ID, from, to int64) ([]api.Message, error) {
	rows, err := s.queries.MessageRange(ctx, sqlcgen.MessageRangeParams{ThreadID: threadID, FromSeq: from, ToSeq: to})
	if err != nil {
		return nil, err
	}
	return s.views(ctx, viewerID, rows)
}

// IDsBefore implements messaging.Reader.
func (s *Service) IDsBefore(ctx context.Context, before ids.ID, limit int) ([]ids.ID, error) {
	return s.queries.MessageIDsBefore(ctx, sqlcgen.MessageIDsBeforeParams{Before: before, Fetch: int64(limit)})
}
