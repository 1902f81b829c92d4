package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// SurveyJob compares the rows with the store.
type SurveyJob struct{}

// Kind implements jobs.Args.
func (SurveyJob) Kind() string { return "files.survey" }

// InsertOpts implements river.JobArgsWithInsertOpts. A survey is slow, and the next one is too far off to wait for.
func (SurveyJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "surveys", MaxAttempts: river.MaxAttemptsDefault}
}

// Survey runs a SurveyJob. Unlike SurveyStore, it also erases the old versions of deleted objects.
func (s *Service) Survey(ctx context.Context, _ SurveyJob) error {
	report, hidden, err := s.survey(ctx)
	if err != nil {
		return err
	}
	if len(report.Lost) > 0 {
		s.Logger.ErrorContext(ctx, "the store has lost files; run bothy doctor", "count", len(report.Lost))
	}
	for _, fileID := range ids.Set(hidden) {
		if err := s.eraseHidden(ctx, fileID); errors.Is(err, errPaused) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// SurveyStore implements files.Host.
func (s *Service) SurveyStore(ctx context.Context) (files.StoreReport, error) {
	report, _, err := s.survey(ctx)
	return report, err
}

// survey also returns the files that have a hidden object. It holds the listing of one shard at a time.
func (s *Service) survey(ctx context.Context) (report files.StoreReport, hidden []ids.ID, err error) {
	found, err := s.readOwnership(ctx)
	if report.State = found.state; err != nil || found.state == api.StoreStateAbsent {
		return report, nil, err
	}
	for _, prefix := range domain.Shards() {
		// The listing comes first. A row is written before its objects, so a new upload never looks like a stray.
		objects, err := s.Store.List(ctx, prefix)
		if err != nil {
			return report, nil, err
		}
		sizes := map[string]int64{}
		for _, object := range objects {
			if object.Hidden {
				hidden = append(hidden, domain.FileOf(object.Key))
			} else {
				sizes[object.Key] = object.Size
			}
		}
		lost, err := s.findLost(ctx, prefix, sizes)
		if err != nil {
			return report, nil, err
		}
		strays, err := s.withoutRow(ctx, objects)
		if err != nil {
			return report, nil, err
		}
		report.Lost = append(report.Lost, lost...)
		for _, stray := range strays {
			if !stray.Hidden {
				report.Strays = append(report.Strays, stray.Key)
			}
		}
	}
	faults, err := s.queries.StoreFaults(ctx)
	report.Undeleted = faults.UndeletedCount
	return report, hidden, err
}

// findLost brings lost_at of the files under a prefix up to date, and returns those that are lost.
func (s *Service) findLost(ctx context.Context, prefix string, sizes map[string]int64) (lost []ids.ID, err error) {
	for after := ids.None; ; {
		fileIDs, err := s.queries.FilesUnder(ctx, sqlcgen.FilesUnderParams{Prefix: prefix, After: after, Max: batch})
		if err != nil || len(fileIDs) == 0 {
			return lost, err
		}
		after = fileIDs[len(fileIDs)-1]
		page, err := s.records(ctx, fileIDs...)
		if err != nil {
			return nil, err
		}
		for _, file := range page {
			isLost, err := s.lacksObject(ctx, file, sizes)
			if err == nil {
				err = s.setLost(ctx, file, isLost)
			}
			if err != nil {
				return nil, err
			}
			if isLost {
				lost = append(lost, file.ID)
			}
		}
	}
}

// lacksObject asks the store again before it believes the listing, since the file may have passed its check or
// been deleted after that was made.
func (s *Service) lacksObject(ctx context.Context, file record, sizes map[string]int64) (bool, error) {
	if !file.state().Final() {
		return false, nil
	}
	for _, key := range file.neededKeys() {
		if file.fitsSize(key, sizes[key]) {
			continue
		}
		content, err := s.openWhole(ctx, file, key)
		if err == nil {
			_ = content.Close() // Nothing was read.
			continue
		} else if !errors.Is(err, os.ErrNotExist) {
			return false, err
		}
		current, err := s.records(ctx, file.ID)
		return len(current) > 0 && !current[0].state().Deleted, err
	}
	return false, nil
}

// openWhole opens an object of a final file. One of the wrong size is as good as missing.
func (s *Service) openWhole(ctx context.Context, file record, key string) (io.ReadSeekCloser, error) {
	content, err := s.Store.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	size, err := sizeOf(content)
	if err == nil && !file.fitsSize(key, size) {
		err = fmt.Errorf("%s has the wrong size of %d bytes: %w", key, size, os.ErrNotExist)
	}
	if err != nil {
		return nil, errors.Join(err, content.Close())
	}
	return content, nil
}

func sizeOf(content io.Seeker) (int64, error) {
	size, err := content.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = content.Seek(0, io.SeekStart)
	}
	return size, err
}

func (s *Service) setLost(ctx context.Context, file record, lost bool) error {
	if lost != file.LostAt.IsZero() {
		return nil
	}
	if !lost {
		return s.queries.SetLost(ctx, sqlcgen.SetLostParams{ID: file.ID})
	}
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.queries.SetLost(ctx, sqlcgen.SetLostParams{ID: file.ID, LostAt: s.Clock.Now()}); err != nil {
			return err
		}
		return txn.Publish(ctx, files.Unserved{FileIDs: []ids.ID{file.ID}, Lost: true})
	})
}

// withoutRow returns the objects whose file this instance does not know.
func (s *Service) withoutRow(ctx context.Context, objects []domain.StoredObject) ([]domain.StoredObject, error) {
	var strays []domain.StoredObject
	for page := range slices.Chunk(objects, batch) {
		var fileIDs []ids.ID
		for _, object := range page {
			fileIDs = append(fileIDs, domain.FileOf(object.Key))
		}
		known, err := s.records(ctx, fileIDs...)
		if err != nil {
			return nil, err
		}
		for i, object := range page {
			if !slices.ContainsFunc(known, func(file record) bool { return file.ID == fileIDs[i] }) {
				strays = append(strays, object)
			}
		}
	}
	return strays, nil
}

// eraseHidden erases old versions that earlier releases left when they deleted from a bucket with versioning.
func (s *Service) eraseHidden(ctx context.Context, fileID ids.ID) error {
	found, err := s.records(ctx, fileID)
	if err != nil {
		return err
	}
	if len(found) > 0 {
		return s.queries.SetPurgeDue(ctx, fileID)
	}
	if err := s.claimStore(ctx); err != nil {
		return err
	}
	// Without a row, nothing says that the visible objects are unwanted.
	objects, err := s.Store.List(ctx, domain.Prefix(fileID))
	if err != nil {
		return err
	}
	var visible []string
	for _, object := range objects {
		if !object.Hidden {
			visible = append(visible, object.Key)
		}
	}
	err = s.Store.DeleteExcept(ctx, fileID, visible)
	if errors.Is(err, os.ErrPermission) {
		s.Logger.WarnContext(ctx, "the store refuses to delete bytes of a file", "file_id", fileID, "error", err)
		return nil
	}
	return err
}
