package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

// strippedImage is the copy of an image without its metadata.
type strippedImage struct {
	*spool
	orientation picture.Orientation
	// differs is true if anything was removed, and damaged if something may have been missed.
	differs, damaged bool
}

// prepareImage stores the cleaned copy and the thumbnails of an image, and
// enters them in file. Whatever a damaged image does not allow is left out.
func (s *Service) prepareImage(ctx context.Context, file *record) error {
	cleaned, err := s.stripImage(ctx, *file)
	if err != nil || cleaned == nil {
		file.LocationMayRemain = true
		return err
	}
	defer cleaned.discard()
	if s.noteCleaning(file, cleaned.differs, cleaned.damaged) {
		file.ObjectKey, file.Sha256, file.SizeBytes = domain.CleanedKey(file.ID), cleaned.sha256, cleaned.size
		if err := s.Store.Put(ctx, file.ObjectKey, cleaned.content(), cleaned.size); err != nil {
			return err
		}
	}
	return s.makeThumbnails(ctx, file, cleaned.spool, cleaned.orientation)
}

// stripImage returns nil if metadata cannot be told from pixels. The caller discards the copy.
func (s *Service) stripImage(ctx context.Context, file record) (*strippedImage, error) {
	original, err := s.Store.Open(ctx, file.ObjectKey)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	cleaned, err := s.newSpool()
	if err != nil {
		return nil, err
	}
	orientation, err := picture.Strip(cleaned, original, file.MimeType)
	if errors.Is(err, picture.ErrMalformed) {
		cleaned.discard()
		return nil, nil
	}
	damaged := errors.Is(err, picture.ErrDamaged)
	if damaged {
		err = nil
	}
	if err := cmp.Or(err, cleaned.seal()); err != nil {
		cleaned.discard()
		return nil, err
	}
	return &strippedImage{cleaned, orientation, !bytes.Equal(cleaned.sha256, file.Sha256), damaged}, nil
}
