package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
)

// UnreadyMessages implements files.Attachments.
func (s *Service) UnreadyMessages(
	ctx context.Context, authorID ids.ID, threadIDs []ids.ID, quarantinedAfter time.Time,
) ([]ids.ID, error) {
	found, err := s.queries.UnreadyMessages(ctx, sqlcgen.UnreadyMessagesParams{
		AuthorID: authorID, ThreadIDs: threadIDs, QuarantinedAfter: quarantinedAfter,
	})
	return slices.DeleteFunc(found, func(id ids.ID) bool { return id == ids.None }), err
}

// Unready implements files.Attachments.
func (s *Service) Unready(ctx context.Context, messageIDs []ids.ID) (unready []api.UnreadyFile, err error) {
	if len(messageIDs) == 0 {
		return nil, nil
	}
	attached, err := s.readRecords(ctx, sqlcgen.RecordsParams{MessageIDs: messageIDs})
	for _, file := range attached {
		if lacks := file.lacks(); lacks != "" {
			unready = append(unready, api.UnreadyFile{FileID: file.ID, MessageID: file.MessageID, Lacks: lacks})
		}
	}
	return unready, err
}

// lacks returns what a file needs next before an agent can read all that it will ever have, or "".
func (r record) lacks() api.FileLack {
	switch {
	case !r.state().Final():
		return api.FileLackCheck
	case r.state().Quarantined():
		return api.FileLackRelease
	case r.transcriptPending():
		return api.FileLackTranscript
	case r.TextStatus == textPending:
		return api.FileLackText
	}
	return ""
}
