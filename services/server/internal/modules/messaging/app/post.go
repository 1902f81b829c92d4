package app

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

const (
	commonMark     = 1
	threadReopened = "thread.reopened"
)

// posting is a message on its way into a locked thread.
type posting struct {
	// ctx is the unit of work with the values of the request that sent it.
	ctx     context.Context
	thread  *chat.Thread
	message api.Message
	// hash is nil for a message that the server writes.
	hash    []byte
	fileIDs []ids.ID
	pointer string
	// facts holds what MessagePosted says beyond the message.
	facts messaging.MessagePosted
	slot  *eventlog.Slot
}

// newMessages are the messages of a unit of work whose subscribers are running.
type newMessages map[ids.ID]*api.Message

// beingPosted returns a message whose subscribers are running in the unit of
// ctx. What they change on it is still part of its creation.
func beingPosted(ctx context.Context, id ids.ID) *api.Message {
	if !txn.InUnit(ctx) {
		return nil
	}
	return (*txn.Local[newMessages](ctx))[id]
}

// post stores messages in order. For plain ones it sends nothing: all its
// statements travel with the commit.
func (s *Service) post(ctx context.Context, postings ...*posting) error {
	var all []*posting
	for _, p := range postings {
		if p.thread.State == api.ThreadStateClosed {
			if err := s.Threads.Reopen(p.ctx, p.thread); err != nil {
				return err
			}
			p.facts.ReopenedThread = true
			all = append(all, s.place(&posting{ctx: p.ctx, thread: p.thread, message: api.Message{
				Author:     p.message.Author,
				Origin:     api.OriginSystem,
				Kind:       api.MessageKindSystem,
				SystemCode: threadReopened,
				Silent:     true,
			}}))
		}
		all = append(all, s.place(p))
	}
	if err := s.insert(ctx, all); err != nil {
		return err
	}
	current := txn.Local[newMessages](ctx)
	if *current == nil {
		*current = newMessages{}
	}
	for _, p := range all {
		(*current)[p.message.ID] = &p.message
	}
	for _, p := range all {
		if err := s.publish(p); err != nil {
			return err
		}
	}
	for _, p := range all {
		delete(*current, p.message.ID)
		if err := s.announcePosted(p); err != nil {
			return err
		}
	}
	return nil
}

// place gives a message its position in the thread and among the events.
func (s *Service) place(p *posting) *posting {
	m := &p.message
	if m.ID == ids.None {
		m.ID = ids.New()
	}
	if p.hash == nil {
		m.ClientMsgID = ids.New()
	}
	m.ThreadID, m.ChannelID, m.ThreadSeq = p.thread.ID, p.thread.ChannelID, s.Threads.NextSeq(p.ctx, p.thread)
	m.ContentFormat, m.Version, m.CreatedAt = commonMark, 1, p.thread.LastMessageAt
	p.slot = s.Events.Reserve(p.ctx)
	return p
}

func (s *Service) insert(ctx context.Context, postings []*posting) error {
	var q sqlcgen.InsertMessagesParams
	messages := make([]*api.Message, len(postings))
	for i, p := range postings {
		m := &p.message
		messages[i] = m
		var components []byte
		if len(m.Components) > 0 {
			var err error
			if components, err = json.Marshal(m.Components); err != nil {
				return err
			}
		}
		q.IDs, q.ThreadIDs, q.ChannelIDs = append(
			q.IDs,
			m.ID,
		), append(
			q.ThreadIDs,
			m.ThreadID,
		), append(
			q.ChannelIDs,
			m.ChannelID,
		)
		q.Seqs, q.AuthorIDs, q.Times = append(
			q.Seqs,
			m.ThreadSeq,
		), append(
			q.AuthorIDs,
			m.Author.ID,
		), append(
			q.Times,
			m.CreatedAt,
		)
		q.ClientMsgIDs, q.Hashes = append(q.ClientMsgIDs, m.ClientMsgID), append(q.Hashes, append([]byte{}, p.hash...))
		q.Origins, q.Kinds = append(q.Origins, string(m.Origin)), append(q.Kinds, string(m.Kind))
		q.Contents, q.SystemCodes = append(q.Contents, m.ContentMd), append(q.SystemCodes, m.SystemCode)
		q.ReplyToIDs, q.RunIDs, q.Silent = append(
			q.ReplyToIDs,
			m.ReplyToMessageID,
		), append(
			q.RunIDs,
			m.RunID,
		), append(
			q.Silent,
			m.Silent,
		)
		q.HasAttachments, q.Components = append(
			q.HasAttachments,
			len(p.fileIDs) > 0,
		), append(
			q.Components,
			string(components),
		)
	}
	if err := s.deferred.InsertMessages(ctx, q); err != nil {
		return err
	}
	return s.insertMentions(ctx, messages...)
}

// publish binds the attachments and runs the subscribers.
func (s *Service) publish(p *posting) (err error) {
	m := &p.message
	if len(p.fileIDs) > 0 {
		if m.Attachments, err = s.Attachments.Attach(p.ctx, files.AttachCmd{
			MessageID: m.ID, ThreadID: m.ThreadID, ChannelID: m.ChannelID, AuthorID: m.Author.ID,
			FileIDs: p.fileIDs, Pointer: p.pointer + "/attachment_file_ids",
		}); err != nil {
			return err
		}
	}
	channel, err := s.Channels.Channel(p.ctx, m.ChannelID)
	if err != nil {
		return err
	}
	e := p.facts
	e.MessageID, e.ThreadID, e.ChannelID, e.SpaceID = m.ID, m.ThreadID, m.ChannelID, channel.SpaceID
	e.ThreadKind, e.ThreadSeq, e.AuthorID, e.AuthorKind = p.thread.Kind, m.ThreadSeq, m.Author.ID, m.Author.Kind
	e.Origin, e.Kind, e.ClientMsgID, e.ReplyToID = m.Origin, m.Kind, m.ClientMsgID, m.ReplyToMessageID
	e.MentionedIDs, e.Silent, e.HasAttachments, e.CreatedAt = m.MentionIDs, m.Silent, len(p.fileIDs) > 0, m.CreatedAt
	return txn.Publish(p.ctx, e)
}

func (s *Service) announcePosted(p *posting) error {
	event, err := s.eventWith(p.ctx, api.EventTypeMessageCreated, p.message)
	if err != nil {
		return err
	}
	if p.hash != nil {
		event.ClientMsgID = p.message.ClientMsgID
	}
	return p.slot.Fill(p.ctx, event)
}
