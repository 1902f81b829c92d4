package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

// withCleanedCopy returns a pending file as if its copy without metadata had been uploaded. found is true only
// if the store has that copy and no original. A check has then passed and purged the file, and the database has
// since lost the result, in a failover or a rollback.
func (s *Service) withCleanedCopy(ctx context.Context, file record) (adopted record, found bool, err error) {
	if hasOriginal, err := s.objectExists(ctx, domain.OriginalKey(file.ID)); err != nil || hasOriginal {
		return file, false, err
	}
	digest := sha256.New()
	file.ObjectKey, file.MetadataRemoved = domain.CleanedKey(file.ID), true
	file.SizeBytes, err = s.copyObject(ctx, digest, file.ObjectKey)
	if errors.Is(err, os.ErrNotExist) {
		return file, false, nil
	}
	file.Sha256 = digest.Sum(nil)
	return file, err == nil, err
}

func (s *Service) copyObject(ctx context.Context, w io.Writer, key string) (int64, error) {
	content, err := s.Store.Open(ctx, key)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return io.Copy(w, content)
}
