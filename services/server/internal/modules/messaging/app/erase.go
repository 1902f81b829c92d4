package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// CountWrittenBy implements messaging.Counter.
func (s *Service) CountWrittenBy(ctx context.Context, personID ids.ID) (messages, reactions int64, err error) {
	if messages, err = s.queries.CountMessagesOf(ctx, personID); err != nil {
		return 0, 0, err
	}
	reactions, err = s.queries.CountReactionsOf(ctx, personID)
	return messages, reactions, err
}

// OnErase removes the mentions of a person and their conversation with themselves. If their messages go, so do their
// reactions, their answers on cards and their conversations with agents, which no other person can read.
func (s *Service) OnErase(ctx context.Context, e lifecycle.Erase) error {
	own, err := s.OwnConversations.OwnChannels(ctx, e.PersonID, e.Messages)
	if err != nil {
		return err
	}
	e.Later("mentions", func(ctx context.Context, position string) (lifecycle.Window, error) {
		deleted, err := s.queries.DeleteMentionsOf(ctx, sqlcgen.DeleteMentionsOfParams{
			PersonID: e.PersonID, After: lifecycle.After(position), Max: lifecycle.WindowChanges,
		})
		return lifecycle.WindowOf(lifecycle.UpTo(nil), deleted), err
	})
	which := sqlcgen.MessagesToEraseParams{AuthorID: e.AuthorID(), ChannelIDs: own, Max: lifecycle.WindowChanges}
	if e.Messages {
		e.Later("marks", s.byWindows(func(ctx context.Context, after, upTo ids.ID) (lifecycle.Window, error) {
			return s.eraseMarks(ctx, e.PersonID, after, upTo)
		}))
	} else if len(own) == 0 {
		return nil
	}
	e.Later("messages", s.byWindows(func(ctx context.Context, after, upTo ids.ID) (none lifecycle.Window, err error) {
		which.After, which.UpTo = after, upTo
		found, err := s.queries.MessagesToErase(ctx, which)
		if err != nil || len(found) == 0 {
			return lifecycle.WindowOf(upTo, nil), err
		}
		window := lifecycle.WindowOf(upTo, found)
		window.DeletedMessages = len(found)
		return window, Eraser{s}.Delete(ctx, found)
	}))
	return nil
}

// byWindows returns a step that is given one window of all messages after another, as they have no index by author.
func (s *Service) byWindows(
	step func(ctx context.Context, after, upTo ids.ID) (lifecycle.Window, error),
) lifecycle.Step {
	return func(ctx context.Context, position string) (lifecycle.Window, error) {
		after := lifecycle.After(position)
		window := sqlcgen.MessageWindowEndParams{After: after, Max: lifecycle.WindowRows}
		end, err := s.queries.MessageWindowEnd(ctx, window)
		if err != nil {
			return lifecycle.Window{}, err
		}
		return step(ctx, after, lifecycle.UpTo(end))
	}
}

// eraseMarks removes a person's reactions and answers. It appends message.updated, because reaction.removed would
// itself store who had reacted how.
func (s *Service) eraseMarks(ctx context.Context, personID, after, upTo ids.ID) (none lifecycle.Window, err error) {
	marked, err := s.queries.MessagesMarkedBy(ctx, sqlcgen.MessagesMarkedByParams{
		PersonID: personID, After: after, UpTo: upTo, Max: lifecycle.WindowChanges,
	})
	if err != nil {
		return none, err
	}
	var messageIDs, threadIDs []ids.ID
	for _, m := range marked {
		messageIDs, threadIDs = append(messageIDs, m.ID), append(threadIDs, m.ThreadID)
	}
	if _, err := s.ThreadLocker.Lock(ctx, threadIDs...); err != nil {
		return none, err
	}
	rows, err := s.queries.EraseMarks(ctx, sqlcgen.EraseMarksParams{MessageIDs: messageIDs, PersonID: personID})
	if err != nil {
		return none, err
	}
	if err := s.Attachments.Lock(ctx, messageIDs); err != nil {
		return none, err
	}
	messages, err := s.views(ctx, ids.None, rows)
	if err != nil {
		return none, err
	}
	for _, m := range messages {
		if m.Kind == api.MessageKindCard {
			redaction := eventlog.Redaction{Kind: "message", ID: m.ID, Payload: api.MessagePayload{Message: m}}
			if err := s.Events.Redact(ctx, redaction); err != nil {
				return none, err
			}
		}
		if err := s.appendWith(ctx, api.EventTypeMessageUpdated, m); err != nil {
			return none, err
		}
	}
	return lifecycle.WindowOf(upTo, messageIDs), nil
}
