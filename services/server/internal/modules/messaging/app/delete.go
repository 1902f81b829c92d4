package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/messaging/adapters/postgres/sqlcgen"
)

// Eraser implements messaging.Eraser.
type Eraser struct{ *Service }

var _ messaging.Eraser = Eraser{}

// Delete leaves a tombstone and removes the content from every place that holds it.
func (s *Service) Delete(ctx context.Context, id ids.ID, ifMatch string) error {
	return s.change(ctx, authorize.MessageDelete, id, func(ctx context.Context, m sqlcgen.Message) error {
		if !m.DeletedAt.IsZero() {
			return nil
		}
		if err := input.IfMatch(ifMatch, m.Version); err != nil {
			return err
		}
		return s.deleteLocked(ctx, []ids.ID{id})
	})
}

// Delete turns messages into tombstones, with no check of rights. It passes over those that are deleted or gone.
func (s Eraser) Delete(ctx context.Context, messageIDs []ids.ID) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.lockThreadsOf(ctx, messageIDs); err != nil {
			return err
		}
		return s.deleteLocked(ctx, messageIDs)
	})
}

// deleteIn is Delete for those of the messages that are in a channel once they are locked. A thread may just have moved
// to where another period holds.
func (s Eraser) deleteIn(ctx context.Context, channelID ids.ID, messageIDs []ids.ID) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.lockThreadsOf(ctx, messageIDs); err != nil {
			return err
		}
		found, err := s.queries.Deletable(ctx, messageIDs)
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(m sqlcgen.DeletableRow) bool { return m.ChannelID != channelID })
		return s.deleteLocked(ctx, deletionOf(found).MessageIDs())
	})
}

func (s Eraser) lockThreadsOf(ctx context.Context, messageIDs []ids.ID) error {
	threadIDs, err := s.queries.ThreadsOfMessages(ctx, messageIDs)
	if err == nil {
		_, err = s.Trimmer.LockWithDependents(ctx, threadIDs, messageIDs)
	}
	return err
}

// deleteLocked turns messages whose threads are locked into tombstones.
func (s *Service) deleteLocked(ctx context.Context, messageIDs []ids.ID) error {
	found, err := s.queries.Deletable(ctx, messageIDs)
	found = slices.DeleteFunc(found, func(m sqlcgen.DeletableRow) bool { return !m.DeletedAt.IsZero() })
	if err != nil || len(found) == 0 {
		return err
	}
	deletion := deletionOf(found)
	messageIDs = deletion.MessageIDs()
	rows, err := s.queries.DeleteMessages(ctx, sqlcgen.DeleteMessagesParams{IDs: messageIDs, DeletedAt: s.Clock.Now()})
	if err != nil {
		return err
	}
	if err := s.deleteFiles(ctx, found); err != nil {
		return err
	}
	tombstones, err := s.views(ctx, ids.None, rows)
	if err != nil {
		return err
	}
	redactions := make([]eventlog.Redaction, len(tombstones))
	for i, m := range tombstones {
		redactions[i] = eventlog.Redaction{Kind: "message", ID: m.ID, Payload: api.MessagePayload{Message: m}}
		if err := s.appendWith(ctx, api.EventTypeMessageDeleted, m); err != nil {
			return err
		}
	}
	if err := s.Trimmer.Unquote(ctx, messageIDs); err != nil {
		return err
	}
	if err := txn.Publish(ctx, deletion); err != nil {
		return err
	}
	// This comes last, because the subscribers wait for any unit that is still storing an answer which quotes one.
	if err := s.Keys.Redact(ctx, messageIDs...); err != nil {
		return err
	}
	return s.Events.Redact(ctx, redactions...)
}

// deleteFiles asks files only about the messages that have any.
func (s *Service) deleteFiles(ctx context.Context, messages []sqlcgen.DeletableRow) error {
	var withFiles []ids.ID
	for _, m := range messages {
		if m.HasAttachments {
			withFiles = append(withFiles, m.ID)
		}
	}
	if len(withFiles) == 0 {
		return nil
	}
	return s.Attachments.DeleteForMessages(ctx, withFiles)
}

func deletionOf(messages []sqlcgen.DeletableRow) lifecycle.Delete {
	deletion := lifecycle.Delete{Messages: make([]lifecycle.Message, len(messages))}
	for i, m := range messages {
		deletion.Messages[i] = lifecycle.Message{
			ID: m.ID, ThreadID: m.ThreadID, ChannelID: m.ChannelID, AuthorID: m.AuthorPrincipalID,
		}
		if m.Origin == api.OriginImport {
			deletion.Messages[i].ImportKey = m.ClientMsgID
		}
	}
	return deletion
}
