package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

// prepareImage stores the cleaned copy and the thumbnails of an image, and
// enters them in file. Whatever a damaged image does not allow is left out.
func (s *Service) prepareImage(ctx context.Context, file *record) error {
	original, err := s.Store.Open(ctx, file.ObjectKey)
	if err != nil {
		return err
	}
	defer original.Close()
	cleaned, err := s.newSpool()
	if err != nil {
		return err
	}
	defer cleaned.discard()
	orientation, err := picture.Strip(cleaned, original, file.MimeType)
	if errors.Is(err, picture.ErrMalformed) {
		return nil
	}
	if err := cmp.Or(err, cleaned.seal()); err != nil {
		return err
	}
	// An adopted copy has been cleaned already, and is not written again.
	strip := s.settings.Image.StripMetadata && !file.MetadataRemoved
	file.MetadataRemoved = file.MetadataRemoved || strip
	if strip && !bytes.Equal(cleaned.sha256, file.Sha256) {
		file.ObjectKey, file.Sha256, file.SizeBytes = domain.CleanedKey(file.ID), cleaned.sha256, cleaned.size
		if err := s.Store.Put(ctx, file.ObjectKey, cleaned.content(), cleaned.size); err != nil {
			return err
		}
	}
	return s.makeThumbnails(ctx, file, cleaned, orientation)
}
