package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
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

	width, height, unreadable := picture.Measure(cleaned.content())
	if unreadable != nil || width <= 0 || height <= 0 {
		return nil
	}
	shownWidth, shownHeight := orientation.Apply(width, height)
	file.Width, file.Height = zeronull.Int8(shownWidth), zeronull.Int8(shownHeight)
	// If the process keeps dying on this file, its pixels probably exhaust the memory.
	if width > s.settings.Image.MaxPixels/height || file.session.CheckLapses >= int64(s.settings.Scan.AttemptsMax) {
		return nil
	}
	pixels := int64(width) * int64(height)
	if err := s.pixels.Acquire(ctx, pixels); err != nil {
		return err
	}
	edges := s.settings.Image
	previews, undecodable := picture.Thumbnails(cleaned.content(), orientation, edges.LargeEdge, edges.SmallEdge)
	s.pixels.Release(pixels)
	if undecodable != nil {
		return nil
	}
	return s.storeThumbnails(ctx, file, map[api.ThumbnailSize]picture.Thumbnail{
		api.ThumbnailSizeLarge: previews[0], api.ThumbnailSizeSmall: previews[1],
	})
}

func (s *Service) storeThumbnails(
	ctx context.Context,
	file *record,
	previews map[api.ThumbnailSize]picture.Thumbnail,
) (err error) {
	var stored []domain.Thumbnail
	for _, size := range []api.ThumbnailSize{api.ThumbnailSizeSmall, api.ThumbnailSizeLarge} {
		preview := previews[size]
		key := domain.ThumbnailKey(file.ID, size)
		if err := s.Store.Put(ctx, key, bytes.NewReader(preview.Data), int64(len(preview.Data))); err != nil {
			return err
		}
		stored = append(stored, domain.Thumbnail{
			Size: size, Width: preview.Width, Height: preview.Height, MIMEType: preview.MIMEType,
		})
	}
	file.Thumbnails, err = json.Marshal(stored)
	return err
}
