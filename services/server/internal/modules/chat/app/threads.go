package app

import (
	"context"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/chat/domain"
)

// Create implements chat.ThreadLocker.
func (s *Service) Create(ctx context.Context, request chat.NewThread) (*chat.Thread, error) {
	channel, err := s.Channel(ctx, request.ChannelID)
	switch {
	case err != nil:
		return nil, err
	case request.Parent == ids.None && channel.Kind != api.ChannelKindForum && channel.DirectAgent() == ids.None:
		return nil, errs.Invalid("/parent_message_id", "required",
			"Outside a forum or a direct conversation with an agent, a thread needs the message that it hangs under.")
	case request.Parent != ids.None && request.ParentThreadID != channel.MainThreadID:
		return nil, chat.ErrParent()
	}
	p := sqlcgen.CreateThreadParams{
		ID:              ids.New(),
		ChannelID:       channel.ID,
		Kind:            api.ThreadKindThread,
		ParentMessageID: request.Parent,
		OperatorAgentID: channel.Operator,
		LastAgentID:     request.AgentID,
		CreatedBy:       actor.From(ctx).ID,
		CreatedAt:       s.Clock.Now(),
	}
	if p.TagIDs, err = s.lockTags(ctx, channel, request.TagIDs); err != nil {
		return nil, err
	}
	if strings.TrimSpace(request.Title) == "" {
		p.TitleSource, p.TitleMessageID = api.TitleSourceDerived, request.Quoted
		p.Title = domain.DeriveTitle(request.QuotedText, s.Config.Message.DerivedTitleMaxChars)
	} else if p.Title, err = input.Label("/title", request.Title); err != nil {
		return nil, err
	} else {
		p.TitleSource = api.TitleSourceUser
	}
	queries := s.queries
	if request.AgentID != ids.None {
		// The parent is not committed yet, so no other thread can hang under it, and no error needs an answer.
		queries = s.deferred
	}
	err = queries.CreateThread(ctx, p)
	if txn.Violates(err, "threads_parent_message_id_key") {
		return nil, errs.New(errs.Conflict, "This message already has a thread.").Because("thread_exists")
	} else if err != nil {
		return nil, err
	}
	thread := new(threadView(sqlcgen.Thread{
		ID:              p.ID,
		ChannelID:       p.ChannelID,
		Kind:            p.Kind,
		State:           api.ThreadStateOpen,
		Title:           p.Title,
		TitleSource:     p.TitleSource,
		TitleMessageID:  p.TitleMessageID,
		ParentMessageID: p.ParentMessageID,
		TagIDs:          p.TagIDs,
		OperatorAgentID: p.OperatorAgentID,
		LastAgentID:     p.LastAgentID,
		FirstSeq:        1,
		CreatedBy:       p.CreatedBy,
		Version:         1,
		CreatedAt:       p.CreatedAt,
	}))
	s.locksOf(ctx).threads[thread.ID] = thread
	return thread, s.announceThread(ctx, api.EventTypeThreadCreated, thread)
}

// Reopen implements chat.ThreadLocker.
func (s *Service) Reopen(ctx context.Context, thread *chat.Thread) error {
	thread.State = api.ThreadStateOpen
	return s.save(ctx, api.EventTypeThreadReopened, thread)
}

// SetLastAgent implements chat.ThreadLocker.
func (s *Service) SetLastAgent(ctx context.Context, thread *chat.Thread, agentID ids.ID) error {
	if thread.LastAgentID == agentID {
		return nil
	}
	thread.LastAgentID = agentID
	return s.deferred.SetLastAgent(ctx, sqlcgen.SetLastAgentParams{ID: thread.ID, LastAgentID: agentID})
}

// QuoteIfUntitled implements chat.ThreadLocker.
func (s *Service) QuoteIfUntitled(ctx context.Context, thread *chat.Thread, message *api.Message) error {
	if thread.Kind == api.ThreadKindMain || thread.TitleSource != api.TitleSourceDerived ||
		thread.TitleMessageID != ids.None || message.Kind == api.MessageKindSystem {
		return nil
	}
	thread.TitleMessageID = message.ID
	thread.Title = domain.DeriveTitle(message.ContentMd, s.Config.Message.DerivedTitleMaxChars)
	return s.save(ctx, api.EventTypeThreadUpdated, thread)
}

// Requote implements chat.ThreadLocker.
func (s *Service) Requote(ctx context.Context, message api.Message) error {
	quoting, err := s.QuotingThreads(ctx, message.ID)
	if err != nil {
		return err
	}
	threads, err := s.Lock(ctx, quoting...)
	if err != nil {
		return err
	}
	title := domain.DeriveTitle(message.ContentMd, s.Config.Message.DerivedTitleMaxChars)
	for _, thread := range threads {
		if thread.ChannelID != message.ChannelID {
			continue // it has moved away from its parent, whose new text its readers may not see
		}
		if thread.TitleSource == api.TitleSourceDerived && title != thread.Title {
			thread.Title = title
			if err := s.save(ctx, api.EventTypeThreadUpdated, thread); err != nil {
				return err
			}
		}
	}
	return nil
}

// save writes a change to the settings of a locked thread.
func (s *Service) save(ctx context.Context, eventType api.EventType, t *chat.Thread) error {
	t.Version++ // as the statement does
	if err := s.deferred.UpdateThread(ctx, sqlcgen.UpdateThreadParams{
		ID:              t.ID,
		ChannelID:       t.ChannelID,
		State:           t.State,
		Title:           t.Title,
		TitleSource:     t.TitleSource,
		TagIDs:          t.TagIDs,
		TitleMessageID:  t.TitleMessageID,
		ParentMessageID: t.ParentMessageID,
	}); err != nil {
		return err
	}
	return s.announceThread(ctx, eventType, t)
}

func (s *Service) announceThread(ctx context.Context, eventType api.EventType, t *chat.Thread) error {
	channel, err := s.Channel(ctx, t.ChannelID)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type:     eventType,
		Scope:    channel.Scope(t.ID),
		Resource: api.EventResource{Kind: "thread", ID: t.ID, Version: t.Version},
		Receive:  authorize.ThreadRead,
		Payload:  api.ThreadPayload{Thread: t.Thread},
	})
}
