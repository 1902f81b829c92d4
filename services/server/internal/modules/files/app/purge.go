package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"strings"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// PurgeJob removes from the store what the rows no longer need.
type PurgeJob struct{}

// Kind implements jobs.Args.
func (PurgeJob) Kind() string { return "files.purge_objects" }

// Why a purge has left bytes in the store. In both cases the file stays due.
var (
	// errPaused means that a backup is running, or that this instance does not own the store.
	errPaused = errors.New("deletion is paused")
	// errRefused means that the store forbids deleting this file, which its row now records.
	errRefused = errors.New("the store refuses to delete")
)

// Purge runs a PurgeJob. It also runs at every start, which is when a store gets its mark.
func (s *Service) Purge(ctx context.Context) error {
	if err := s.claimStore(ctx); errors.Is(err, errPaused) {
		return nil
	} else if err != nil {
		return err
	}
	refusedBefore := s.Clock.Now().Add(-s.settings.RefusedPurgeInterval)
	return forEach(func(after ids.ID) ([]ids.ID, error) {
		page := sqlcgen.DueForPurgeParams{RefusedBefore: refusedBefore, After: after, Max: batch}
		return s.queries.DueForPurge(ctx, page)
	}, func(fileID ids.ID) error { return s.purge(ctx, fileID) })
}

// purge deletes what the committed row of a file does not need.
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
	if err := s.claimStore(ctx); err != nil {
		return err
	}
	// Parts that will not go must not keep the objects in the store.
	partsErr := s.discardParts(ctx, file)
	err = errors.Join(partsErr, s.Store.DeleteExcept(ctx, fileID, file.neededKeys()))
	if errors.Is(err, os.ErrPermission) {
		s.Logger.WarnContext(ctx, "the store refuses to delete bytes of a file", "file_id", fileID, "error", err)
		refusal := sqlcgen.PurgeRefusedParams{ID: fileID, PurgeRefusedAt: s.Clock.Now(), WasDeleted: state.Deleted}
		return cmp.Or(s.queries.PurgeRefused(ctx, refusal), errRefused)
	} else if err != nil {
		return err
	}
	return s.queries.Purged(ctx, sqlcgen.PurgedParams{ID: fileID, WasDeleted: state.Deleted})
}

// discardParts also gets rid of the parts where the key may not abort a multipart upload. It then completes the
// upload with one meaningless part, upon which S3 drops the others, and leaves an object that can be deleted.
func (s *Service) discardParts(ctx context.Context, file record) error {
	upload := file.upload()
	err := s.Store.DiscardParts(ctx, upload)
	if upload.StoreID == "" || !errors.Is(err, os.ErrPermission) {
		return err
	}
	if len(file.neededKeys()) > 0 {
		return nil // The file has passed its check, which completed the upload.
	}
	const filler = "-"
	digest := sha256.Sum256([]byte(filler))
	part := domain.Part{Number: 1, Size: int64(len(filler)), SHA256: digest[:]}
	if part.StoreETag, err = s.Store.PutPart(ctx, upload, part, strings.NewReader(filler)); err == nil {
		err = s.Store.Join(ctx, upload, []domain.Part{part}, io.Discard)
	}
	if errors.Is(err, domain.ErrPartsLost) {
		return nil // The upload has ended already.
	}
	return err
}

// tryPurge purges at once, and leaves it to the job if the store fails.
func (s *Service) tryPurge(ctx context.Context, fileID ids.ID) {
	limited, cancel := context.WithTimeout(ctx, s.Config.HTTP.RequestTimeout)
	defer cancel()
	err := s.purge(limited, fileID)
	if err == nil || errors.Is(err, errRefused) {
		return
	}
	if markErr := s.queries.SetPurgeDue(ctx, fileID); markErr != nil || !errors.Is(err, errPaused) {
		s.Logger.WarnContext(ctx, "bytes of a file stay until the next purge",
			"file_id", fileID, "error", errors.Join(err, markErr))
	}
}
