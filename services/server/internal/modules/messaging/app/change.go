package app

import (
	"cmp"
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

// change runs fn on a message under the lock of its thread, which everyone who
// writes a message holds.
func (s *Service) change(
	ctx context.Context,
	action authorize.Action,
	id ids.ID,
	fn func(context.Context, sqlcgen.Message) error,
) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		m, err := s.row(ctx, id)
		if err != nil {
			return err
		}
		resource := authorize.Thread(m.ThreadID)
		if domain.SentByClient(m.Kind) && m.AutomationID == ids.None {
			// What the server wrote in someone's name is not theirs to change.
			resource.OwnerID = m.AuthorPrincipalID
		}
		quoting, err := s.Threads.QuotingThreads(ctx, id)
		if err != nil {
			return err
		}
		if _, err := s.ThreadLocker.AuthorizeAndLock(ctx, action, resource, quoting...); err != nil {
			return err
		}
		if m, err = s.row(ctx, id); err != nil {
			return err
		}
		return fn(ctx, m)
	})
}

func errDeleted() error {
	return errs.New(errs.InvalidStateTransition, "This message has been deleted.").Because("message_deleted")
}

// Edit replaces the text of a message and keeps the old one as a revision.
func (s *Service) Edit(
	ctx context.Context,
	id ids.ID,
	ifMatch string,
	request api.MessageEdit,
) (edited api.Message, err error) {
	err = s.change(ctx, authorize.MessageEdit, id, func(ctx context.Context, m sqlcgen.Message) error {
		if !m.DeletedAt.IsZero() {
			return errDeleted()
		}
		if err := cmp.Or(
			input.IfMatch(ifMatch, m.Version),
			domain.CheckContent(request.ContentMd, "", m.HasAttachments, s.limits),
		); err != nil {
			return err
		}
		if request.ContentMd != m.ContentMd {
			if err := s.replaceText(ctx, m, request); err != nil {
				return err
			}
		}
		edited, err = s.loadOwn(ctx, id)
		return err
	})
	return edited, err
}

func (s *Service) replaceText(ctx context.Context, m sqlcgen.Message, request api.MessageEdit) error {
	found, err := s.resolveMentions(ctx, m.ChannelID, request.ContentMd, request.MentionIDs, "")
	if err != nil {
		return err
	}
	now := s.Clock.Now()
	edited := view(m, api.PrincipalRef{ID: m.AuthorPrincipalID})
	edited.ContentMd, edited.MentionIDs = request.ContentMd, found.PrincipalIDs
	if err := cmp.Or(
		s.deferred.AddRevision(ctx, sqlcgen.AddRevisionParams{
			ID:         ids.New(),
			MessageID:  m.ID,
			ContentMd:  m.ContentMd,
			CreatedAt:  cmp.Or(m.EditedAt, m.CreatedAt),
			ReplacedAt: now,
		}),
		s.deferred.DeleteMentions(ctx, m.ID),
		s.insertMentions(ctx, &edited),
	); err != nil {
		return err
	}
	rows, err := s.queries.EditMessage(ctx, sqlcgen.EditMessageParams{
		ID: m.ID, ContentMd: request.ContentMd, EditedAt: now,
	})
	if err != nil {
		return err
	}
	if err := s.appendUpdated(ctx, rows); err != nil {
		return err
	}
	return s.ThreadLocker.Requote(ctx, edited)
}

// appendUpdated appends message.updated for the row that an update of one message has returned, if there is one.
func (s *Service) appendUpdated(ctx context.Context, rows []sqlcgen.Message) error {
	if len(rows) == 0 {
		return nil
	}
	if rows[0].HasAttachments {
		// Without the lock, this event could show a file as pending after file.updated has shown it final.
		if err := s.Attachments.Lock(ctx, []ids.ID{rows[0].ID}); err != nil {
			return err
		}
	}
	messages, err := s.views(ctx, ids.None, rows)
	if err != nil {
		return err
	}
	return s.appendWith(ctx, api.EventTypeMessageUpdated, messages[0])
}

func (s *Service) appendWith(ctx context.Context, eventType api.EventType, m api.Message) error {
	event, err := s.eventWith(ctx, eventType, m)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, event)
}
