package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// resourceKind names files in events and audit entries.
const resourceKind = "file"

// change stores the new state of a locked file. It is the only writer of file.updated,
// files.FileFinalized and files.FileTextSettled, so each transition is announced once.
func (s *Service) change(ctx context.Context, before, after record) error {
	finalized := domain.BecameFinal(before.state(), after.state())
	if finalized {
		after.WaitReason, after.PurgeDue = "", true
	}
	if wantsText(before, after) {
		if after.TextStatus = textPending; finalized && after.imported() {
			after.TextStatus = textBacklog
		}
		if err := s.queueText(ctx, after); err != nil {
			return err
		}
	}
	err := s.deferred.SaveFile(ctx, sqlcgen.SaveFileParams{
		ID:              after.ID,
		ObjectKey:       after.ObjectKey,
		Sha256:          after.Sha256,
		SizeBytes:       after.SizeBytes,
		MimeType:        after.MimeType,
		UploadState:     after.UploadState,
		ScanStatus:      after.ScanStatus,
		FailureReason:   after.FailureReason,
		WaitReason:      after.WaitReason,
		Width:           after.Width,
		Height:          after.Height,
		MetadataRemoved: after.MetadataRemoved,
		Thumbnails:      after.Thumbnails,
		PurgeDue:        after.PurgeDue,

		LocationMayRemain:  after.LocationMayRemain,
		ReleaseRequestedAt: after.ReleaseRequestedAt,
		ReleaseDeclinedAt:  after.ReleaseDeclinedAt,
		TextStatus:         after.TextStatus,
		TextFailure:        after.TextFailure,
		TextTruncated:      after.TextTruncated,
		DurationMs:         after.DurationMs,
		TranscriptStatus:   after.TranscriptStatus,
		TranscriptText:     after.TranscriptText,
		TranscriptSource:   after.TranscriptSource,
		TranscriptLanguage: after.TranscriptLanguage,
	})
	if err != nil {
		return err
	}
	if after.state().Quarantined() && !before.state().Quarantined() {
		quarantine := sqlcgen.SetQuarantinedAtParams{ID: after.ID, QuarantinedAt: s.Clock.Now()}
		if err := s.deferred.SetQuarantinedAt(ctx, quarantine); err != nil {
			return err
		}
	}
	if err := s.count(ctx, before, after); err != nil {
		return err
	}
	if err := s.appendUpdated(ctx, after); err != nil {
		return err
	}
	switch {
	case finalized:
		txn.AfterCommit(ctx, func(ctx context.Context) { s.tryPurge(ctx, after.ID) })
		return txn.Publish(ctx, files.FileFinalized{FileID: after.ID})
	case before.TextStatus == textPending && after.TextStatus != textPending,
		before.transcriptPending() && !after.transcriptPending():
		return txn.Publish(ctx, files.FileTextSettled{FileID: after.ID})
	}
	return nil
}

func (s *Service) appendUpdated(ctx context.Context, file record) error {
	payload, truncated, err := s.eventPayload(file)
	if err != nil {
		return err
	}
	place := domain.Target{ChannelID: file.ChannelID, ThreadID: file.ThreadID}
	target := domain.EventTarget(file.UploadedBy, file.ScopeChannelID, place)
	event := eventlog.Event{
		Type: api.EventTypeFileUpdated, Resource: api.EventResource{Kind: resourceKind, ID: file.ID},
		Receive: authorize.FileRead, Audience: target.Audience, Payload: payload, Truncated: truncated,
	}
	if target.ChannelID == ids.None {
		event.Receive = authorize.SelfRead
		return s.Events.Append(ctx, event)
	}
	channel, err := s.Chat.Channel(ctx, target.ChannelID)
	if err != nil {
		return err
	}
	event.Scope = channel.Scope(target.ThreadID)
	return s.Events.Append(ctx, event)
}

// fail ends a locked file that will never be complete, and its session.
func (s *Service) fail(ctx context.Context, file record, session domain.SessionState, reason api.FailureReason) error {
	if err := s.endSession(ctx, file.ID, session, s.Clock.Now().Add(s.settings.FailedRowTTL)); err != nil {
		return err
	}
	failed := file
	failed.UploadState, failed.FailureReason = api.FileUploadStateFailed, zeronull.Text(reason)
	return s.change(ctx, file, failed)
}

// endSession stops a locked file from waiting for parts or for its check. The
// parts of a completed session stay listed, so that a repeated one is still answered.
func (s *Service) endSession(ctx context.Context, fileID ids.ID, state domain.SessionState, reviewAt time.Time) error {
	err := s.deferred.EndSession(ctx, sqlcgen.EndSessionParams{
		FileID: fileID, State: string(state), ReviewAt: reviewAt,
	})
	if err != nil || state == domain.SessionCompleted {
		return err
	}
	return s.queries.DeleteParts(ctx, fileID)
}

// remove deletes locked files, and their names and texts from every place that holds
// them. It is the only writer of deleted_at. The bytes follow in a job.
func (s *Service) remove(ctx context.Context, locked ...record) error {
	var removed []ids.ID
	for _, file := range locked {
		if file.state().Deleted {
			continue
		}
		session := file.sessionState()
		if session.CanBecome(domain.SessionAborted) {
			session = domain.SessionAborted
		}
		if err := s.endSession(ctx, file.ID, session, time.Time{}); err != nil {
			return err
		}
		if err := s.count(ctx, file, record{}); err != nil {
			return err
		}
		if err := s.announceRequest(ctx, file, record{}); err != nil {
			return err
		}
		file.OriginalName, file.DeletedAt = "", s.Clock.Now()
		deletion := sqlcgen.MarkDeletedParams{ID: file.ID, DeletedAt: file.DeletedAt}
		if err := s.queries.MarkDeleted(ctx, deletion); err != nil {
			return err
		}
		err := s.Events.Redact(ctx, eventlog.Redaction{
			Kind: resourceKind, ID: file.ID, Payload: api.FilePayload{File: file.view()},
		})
		if err != nil {
			return err
		}
		removed = append(removed, file.ID)
	}
	if len(removed) == 0 {
		return nil
	}
	if err := s.Keys.Redact(ctx, removed...); err != nil {
		return err
	}
	if err := txn.Publish(ctx, files.Unserved{FileIDs: removed}); err != nil {
		return err
	}
	return s.Jobs.Insert(ctx, PurgeJob{}, nil)
}

// lockAndRemove is remove for files that are not locked yet.
func (s *Service) lockAndRemove(ctx context.Context, fileIDs ...ids.ID) error {
	locked, err := s.lockAll(ctx, fileIDs...)
	if err != nil {
		return err
	}
	return s.remove(ctx, locked...)
}
