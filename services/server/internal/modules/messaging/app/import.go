package app

import (
	"cmp"
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

// earlierHistory is the code of the line that stands before imported messages which are older than the one above them.
const earlierHistory = "history.imported"

// Importer implements messaging.Importer.
type Importer struct {
	*Service
	threads chat.Importer
}

var _ messaging.Importer = Importer{}

// NewImporter returns the importer of messages.
func NewImporter(service *Service, threads chat.Importer) Importer { return Importer{service, threads} }

// Imported implements messaging.Importer.
func (s Importer) Imported(ctx context.Context, keys []ids.ID) (map[ids.ID]messaging.Location, error) {
	rows, err := s.queries.ImportedMessages(ctx, keys)
	found := make(map[ids.ID]messaging.Location, len(keys))
	for _, row := range rows {
		found[row.ClientMsgID] = messaging.Location{ID: row.ID, ThreadID: row.ThreadID}
	}
	return found, err
}

// Emoji implements messaging.Importer.
func (Importer) Emoji(text string) string {
	if emoji := domain.QualifyEmoji(text); domain.CheckEmoji(emoji) == nil {
		return emoji
	}
	return ""
}

// Remention implements messaging.Importer.
func (Importer) Remention(text string, rename func(string) string) string {
	return domain.Remention(text, rename)
}

// Import implements messaging.Importer.
func (s Importer) Import(ctx context.Context, channelID ids.ID, imported []messaging.Imported) error {
	if len(imported) == 0 {
		return nil
	}
	messages, err := s.numberImported(ctx, imported)
	if err != nil {
		return err
	}
	if err := cmp.Or(
		s.insertImported(ctx, channelID, messages),
		s.insertReactions(ctx, imported),
		s.insertRevisions(ctx, imported),
	); err != nil {
		return err
	}
	if err := txn.Publish(ctx, messaging.MessagesImported{Messages: messages}); err != nil {
		return err
	}
	return s.announceImport(ctx, channelID)
}

// announceImport tells clients to fetch the channel again. An event for each message would flood the log.
func (s Importer) announceImport(ctx context.Context, channelID ids.ID) error {
	channel, err := s.Channels.Channel(ctx, channelID)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type:     api.EventTypeMessagesImported,
		Scope:    channel.Scope(ids.None),
		Resource: api.EventResource{Kind: "channel", ID: channelID},
		Receive:  authorize.MessageRead,
		Payload:  api.ImportedPayload{ChannelID: channelID},
	})
}

// numberImported puts the messages at the ends of their threads, and a line before those that go back in time.
func (s Importer) numberImported(ctx context.Context, imported []messaging.Imported) ([]api.Message, error) {
	threadIDs := make([]ids.ID, len(imported))
	for i, m := range imported {
		threadIDs[i] = m.ThreadID
	}
	threads, err := s.ThreadLocker.Lock(ctx, threadIDs...)
	if err != nil {
		return nil, err
	}
	messages, begun := make([]api.Message, 0, len(imported)), map[ids.ID]bool{}
	add := func(m api.Message, thread *chat.Thread) {
		m.ThreadID, m.ChannelID, m.Origin, m.Quiet = thread.ID, thread.ChannelID, api.OriginImport, true
		m.ThreadSeq = s.threads.NextImportedSeq(ctx, thread, m.CreatedAt)
		messages = append(messages, m)
	}
	for _, m := range imported {
		thread, author := threads[m.ThreadID], api.PrincipalRef{ID: m.AuthorID}
		if !begun[thread.ID] {
			begun[thread.ID] = true
			if goesBack, err := s.endsAfter(ctx, thread, m.CreatedAt); err != nil {
				return nil, err
			} else if goesBack && m.SystemCode != earlierHistory {
				add(api.Message{
					ID: ids.New(), ClientMsgID: ids.New(), Author: author, Kind: api.MessageKindSystem,
					SystemCode: earlierHistory, CreatedAt: m.CreatedAt,
				}, thread)
			}
		}
		message := api.Message{
			ID: m.ID, ClientMsgID: m.Key, Author: author, Kind: api.MessageKindText, ContentMd: m.Text,
			MentionIDs: m.MentionIDs, ReplyToMessageID: m.ReplyToID, Pinned: m.Pinned,
			CreatedAt: m.CreatedAt, EditedAt: m.EditedAt,
		}
		if m.SystemCode != "" {
			message.Kind, message.SystemCode = api.MessageKindSystem, m.SystemCode
		}
		if m.Deleted {
			message.DeletedAt = m.CreatedAt
		}
		add(message, thread)
	}
	return messages, nil
}

// endsAfter reports whether the last message of a thread was written after that time.
func (s Importer) endsAfter(ctx context.Context, thread *chat.Thread, t time.Time) (bool, error) {
	if !thread.LastMessageAt.After(t) {
		return false, nil
	}
	// After an earlier import, the newest message need not be the last.
	last, err := s.queries.MessageRange(ctx, sqlcgen.MessageRangeParams{
		ThreadID: thread.ID, FromSeq: thread.LastSeq, ToSeq: thread.LastSeq,
	})
	return len(last) > 0 && last[0].CreatedAt.After(t), err
}

func (s Importer) insertImported(ctx context.Context, channelID ids.ID, messages []api.Message) error {
	p := sqlcgen.ImportMessagesParams{ChannelID: channelID}
	views := make([]*api.Message, len(messages))
	for i := range messages {
		m := &messages[i]
		views[i] = m
		p.IDs = append(p.IDs, m.ID)
		p.ThreadIDs = append(p.ThreadIDs, m.ThreadID)
		p.Seqs = append(p.Seqs, m.ThreadSeq)
		p.AuthorIDs = append(p.AuthorIDs, m.Author.ID)
		p.ClientMsgIDs = append(p.ClientMsgIDs, m.ClientMsgID)
		p.Kinds = append(p.Kinds, string(m.Kind))
		p.Contents = append(p.Contents, m.ContentMd)
		p.SystemCodes = append(p.SystemCodes, m.SystemCode)
		p.ReplyToIDs = append(p.ReplyToIDs, m.ReplyToMessageID)
		p.Pinned = append(p.Pinned, m.Pinned)
		p.Times = append(p.Times, m.CreatedAt)
		p.EditTimes = append(p.EditTimes, m.EditedAt)
		p.DeleteTimes = append(p.DeleteTimes, m.DeletedAt)
	}
	if err := s.deferred.ImportMessages(ctx, p); err != nil {
		return err
	}
	return s.insertMentions(ctx, views...)
}

func (s Importer) insertReactions(ctx context.Context, messages []messaging.Imported) error {
	var p sqlcgen.ImportReactionsParams
	for _, m := range messages {
		for i, reaction := range m.Reactions {
			p.MessageIDs = append(p.MessageIDs, m.ID)
			p.Emoji = append(p.Emoji, reaction.Emoji)
			p.PrincipalIDs = append(p.PrincipalIDs, reaction.PrincipalID)
			// Exports give reactions an order but no time, and here the time decides the order.
			p.Times = append(p.Times, m.CreatedAt.Add(time.Duration(i)*time.Microsecond))
		}
	}
	if len(p.MessageIDs) == 0 {
		return nil
	}
	return s.deferred.ImportReactions(ctx, p)
}

func (s Importer) insertRevisions(ctx context.Context, messages []messaging.Imported) error {
	var p sqlcgen.ImportRevisionsParams
	for _, m := range messages {
		for _, revision := range m.Revisions {
			p.IDs = append(p.IDs, ids.New())
			p.MessageIDs = append(p.MessageIDs, m.ID)
			p.Contents = append(p.Contents, revision.ContentMd)
			p.Times = append(p.Times, revision.CreatedAt)
			p.EndTimes = append(p.EndTimes, revision.ReplacedAt)
		}
	}
	if len(p.IDs) == 0 {
		return nil
	}
	return s.deferred.ImportRevisions(ctx, p)
}
