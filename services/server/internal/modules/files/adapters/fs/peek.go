package fs

import (
	"context"
	"errors"
	"io"
	"os"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

// Peek implements app.Store. It changes nothing.
func (s *Store) Peek(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	// The parts come first, because Join may rename a single one at any moment.
	err := s.sendParts(ctx, upload, parts, w)
	if errors.Is(err, os.ErrNotExist) {
		return s.send(ctx, domain.OriginalKey(upload.FileID), w)
	}
	return err
}

func (s *Store) sendParts(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	if len(parts) == 0 {
		return os.ErrNotExist
	}
	for _, part := range parts {
		if _, err := os.Stat(s.path(partKey(upload, part))); err != nil {
			return err
		}
	}
	for _, part := range parts {
		if err := s.send(ctx, partKey(upload, part), w); err != nil {
			return err
		}
	}
	return nil
}
