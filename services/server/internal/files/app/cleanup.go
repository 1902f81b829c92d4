package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// CleanupJob expires uploads and deletes the files that nobody uses.
type CleanupJob struct{}

// Kind implements jobs.Args.
func (CleanupJob) Kind() string { return "files.cleanup_pending" }

// PurgeJob removes from the store what the rows no longer need.
type PurgeJob struct{}

// Kind implements jobs.Args.
func (PurgeJob) Kind() string { return "files.purge_objects" }

// Cleanup runs a CleanupJob.
func (s *Service) Cleanup(ctx context.Context) error {
	now := s.Clock.Now()
	expired := forEach(func(after ids.ID) ([]ids.ID, error) {
		return s.queries.ExpiredSessions(ctx, sqlcgen.ExpiredSessionsParams{Now: now, After: after, Max: batch})
	}, func(fileID ids.ID) error {
		_, err := s.endOpen(ctx, fileID, domain.SessionExpired, api.FailureReasonExpired)
		return err
	})
	unused := forEach(func(after ids.ID) ([]ids.ID, error) {
		return s.queries.DueForReview(ctx, sqlcgen.DueForReviewParams{Now: now, After: after, Max: batch})
	}, func(fileID ids.ID) error {
		return s.DB.Run(ctx, func(ctx context.Context) error { return s.removeIfUnused(ctx, fileID) })
	})
	dropped := forEach(func(after ids.ID) ([]ids.ID, error) {
		return s.queries.LongDeleted(ctx, sqlcgen.LongDeletedParams{Before: now.Add(-s.settings.DeletedRowTTL), After: after, Max: batch})
	}, func(fileID ids.ID) error {
		// The row is the last trace of what a process stored just before it was killed.
		if err := s.purge(ctx, fileID); err != nil {
			return err
		}
		return s.queries.DropFile(ctx, fileID)
	})
	return errors.Join(expired, unused, dropped)
}

func (s *Service) removeIfUnused(ctx context.Context, fileID ids.ID) error {
	file, err := s.lock(ctx, fileID)
	if err != nil {
		return err
	}
	if file.attached() || file.isAvatar() {
		return s.queries.EndReview(ctx, fileID)
	}
	drafted, err := s.Drafts.InDraft(ctx, file.UploadedBy, []ids.ID{fileID})
	if err != nil || len(drafted) > 0 {
		return err
	}
	return s.remove(ctx, file)
}

// Purge runs a PurgeJob.
func (s *Service) Purge(ctx context.Context) error {
	return forEach(func(after ids.ID) ([]ids.ID, error) {
		return s.queries.DueForPurge(ctx, sqlcgen.DueForPurgeParams{After: after, Max: batch})
	}, func(fileID ids.ID) error { return s.purge(ctx, fileID) })
}

// errPaused means that a backup is running. What was to be purged stays due.
var errPaused = errors.New("deletion is paused")

// purge deletes what the committed row of a file does not need. It is the only
// place where stored bytes are deleted.
func (s *Service) purge(ctx context.Context, fileID ids.ID) error {
	found, err := s.records(ctx, fileID)
	if err != nil || len(found) == 0 {
		return err
	}
	file := found[0]
	state := file.state()
	if !state.Final() && !state.Deleted {
		return nil
	}
	// Asked after the row was read, the answer needs no lock to stay true: a backup
	// that starts later sees this row or a newer one, and needs no more than it does.
	if allowed, err := s.queries.MayDelete(ctx); err != nil || !allowed {
		return cmp.Or(err, errPaused)
	}
	if err := s.Store.DiscardParts(ctx, file.upload()); err != nil {
		return err
	}
	if err := s.Store.DeleteExcept(ctx, fileID, domain.NeededKeys(fileID, state, file.ObjectKey, file.thumbnails())); err != nil {
		return err
	}
	return s.queries.Purged(ctx, sqlcgen.PurgedParams{ID: fileID, WasDeleted: state.Deleted})
}

// tryPurge purges at once, and leaves it to the job if the store fails.
func (s *Service) tryPurge(ctx context.Context, fileID ids.ID) {
	limited, cancel := context.WithTimeout(ctx, s.Config.HTTP.RequestTimeout)
	defer cancel()
	err := s.purge(limited, fileID)
	if err == nil {
		return
	}
	if markErr := s.queries.SetPurgeDue(ctx, fileID); markErr != nil || !errors.Is(err, errPaused) {
		s.Logger.WarnContext(ctx, "bytes of a file stay until the next purge", "file_id", fileID, "error", errors.Join(err, markErr))
	}
}

// forEach pages through ids in ascending order. A file that fails does not hold
// up the others, and one that was deleted meanwhile is no failure. A pause of
// deletion ends the round.
func forEach(list func(after ids.ID) ([]ids.ID, error), do func(fileID ids.ID) error) error {
	var first error
	for after := ids.None; ; {
		fileIDs, err := list(after)
		for _, after = range fileIDs {
			if err := do(after); errors.Is(err, errPaused) {
				return first
			} else if err != nil && first == nil && !errs.Is(err, errs.NotFound) {
				first = fmt.Errorf("file %s: %w", after, err)
			}
		}
		if len(fileIDs) < batch {
			return cmp.Or(first, err)
		}
	}
}
