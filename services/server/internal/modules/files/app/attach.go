package app

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

var _ files.Attachments = (*Service)(nil)

// Attach implements files.Attachments.
func (s *Service) Attach(ctx context.Context, cmd files.AttachCmd) ([]api.Attachment, error) {
	locked, err := s.lockAll(ctx, cmd.FileIDs...)
	if err != nil {
		return nil, err
	}
	byID := map[ids.ID]record{}
	for _, file := range locked {
		byID[file.ID] = file
	}
	attachments := make([]api.Attachment, len(cmd.FileIDs))
	for i, fileID := range cmd.FileIDs {
		file := byID[fileID]
		facts := domain.AttachFacts{
			State: file.state(), Purpose: file.Purpose, Session: file.sessionState(),
			UploadedBy: file.UploadedBy, ScopeChannelID: file.ScopeChannelID, Attached: file.attached(),
		}
		if !domain.Attachable(facts, cmd.AuthorID, cmd.ChannelID) || !actor.From(ctx).Reaches(file.RunID) {
			return nil, errs.New(errs.Conflict, "%s/%d", cmd.Pointer, i).Because("file_not_attachable")
		}
		// A second mention in the list then finds it attached.
		file.MessageID, file.ChannelID, file.ThreadID = cmd.MessageID, cmd.ChannelID, cmd.ThreadID
		byID[fileID] = file
		if cmd.Voice {
			if file, err = s.makeRecording(ctx, file, cmd); err != nil {
				return nil, err
			}
		}
		attachments[i] = api.Attachment{Position: i + 1, File: file.view()}
	}
	return attachments, s.queries.InsertAttachments(ctx, sqlcgen.InsertAttachmentsParams{
		MessageID: cmd.MessageID, ThreadID: cmd.ThreadID, ChannelID: cmd.ChannelID, FileIDs: cmd.FileIDs,
	})
}

// ForMessages implements files.Attachments.
func (s *Service) ForMessages(ctx context.Context, messageIDs []ids.ID) (map[ids.ID][]api.Attachment, error) {
	attached, err := s.readRecords(ctx, sqlcgen.RecordsParams{MessageIDs: messageIDs})
	slices.SortFunc(attached, func(a, b record) int { return cmp.Compare(a.Position, b.Position) })
	attachments := map[ids.ID][]api.Attachment{}
	for _, file := range attached {
		attachments[file.MessageID] = append(attachments[file.MessageID], api.Attachment{
			Position: int(file.Position), File: file.view(),
		})
	}
	return attachments, err
}

// DeleteForMessages implements files.Attachments.
func (s *Service) DeleteForMessages(ctx context.Context, messageIDs []ids.ID) error {
	fileIDs, err := s.queries.AttachedFileIDs(ctx, messageIDs)
	if err != nil {
		return err
	}
	if err := s.lockAndRemove(ctx, fileIDs...); err != nil {
		return err
	}
	return s.queries.DeleteAttachments(ctx, messageIDs)
}

// Lock implements files.Attachments.
func (s *Service) Lock(ctx context.Context, messageIDs []ids.ID) error {
	return s.deferred.LockAttachedFiles(ctx, messageIDs)
}

// OnThreadMoved moves the attachments of a thread and their files with it.
func (s *Service) OnThreadMoved(ctx context.Context, moved chat.ThreadMoved) error {
	err := s.deferred.MoveFiles(ctx, sqlcgen.MoveFilesParams{ThreadID: moved.ThreadID, ChannelID: moved.ToChannelID})
	if err != nil {
		return err
	}
	return s.queries.MoveAttachments(ctx, sqlcgen.MoveAttachmentsParams{
		ThreadID: moved.ThreadID, ChannelID: moved.ToChannelID,
	})
}
