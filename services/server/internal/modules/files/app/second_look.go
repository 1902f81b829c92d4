package app

import (
	"cmp"
	"context"
	"io"

	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/encryption"
	"example.com/bothy/services/server/internal/modules/files/domain/location"
	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

// takeSecondLook gives a file that an earlier release has checked the type and the mark that it would get today, and
// returns it with them. Its bytes and its verdict stay.
func (s *Service) takeSecondLook(ctx context.Context, file record) (record, error) {
	// Each step leaves the mark as it has to be if the next one panics or is left out.
	file.LocationMayRemain = canHoldLocation(file.MimeType)
	err := s.parseServed(ctx, file, func(head []byte) error {
		detected, err := s.detectType(ctx, file, head)
		if err != nil {
			return err
		}
		file.MimeType = mediatype.WithName(detected, file.OriginalName, head)
		file.LocationMayRemain = canHoldLocation(file.MimeType)
		hasMetadata, mayRemain, err := s.lookForLocation(ctx, file, head)
		file.LocationMayRemain = mayRemain || hasMetadata && !file.MetadataRemoved
		return err
	})
	if err != nil {
		return file, err
	}
	return file, s.DB.Run(ctx, func(ctx context.Context) error { return s.saveSecondLook(ctx, file) })
}

func canHoldLocation(mediaType string) bool {
	return picture.Supported(mediaType) || location.Concerns(mediaType)
}

// saveSecondLook announces the file only if the look has changed it.
func (s *Service) saveSecondLook(ctx context.Context, seen record) error {
	file, err := s.lock(ctx, seen.ID)
	if err != nil || !file.SecondLookDue {
		return err
	}
	unchanged := file.MimeType == seen.MimeType && file.LocationMayRemain == seen.LocationMayRemain
	if err := s.deferred.EndSecondLook(ctx, file.ID); err != nil || unchanged {
		return err
	}
	corrected := file
	corrected.MimeType, corrected.LocationMayRemain = seen.MimeType, seen.LocationMayRemain
	if file.TextStatus == textNone && domain.HasText(seen.MimeType) {
		corrected.TextStatus = textBacklog
	}
	return s.change(ctx, file, corrected)
}

// isLockedDocument reports whether a file is an Office document that needs a password.
func (s *Service) isLockedDocument(ctx context.Context, file record) (locked bool, err error) {
	if !domain.MayBeLockedDocument(file.MimeType) {
		return false, nil
	}
	err = s.parseServed(ctx, file, func(head []byte) error {
		content := s.contentOf(ctx, file, head)
		locked = encryption.Inspect(content, file.SizeBytes, file.MimeType) == encryption.Secret
		return content.close()
	})
	return locked, err
}

// parseServed calls parse with the start of a servable file, unless the process has died too often on that file. An
// attempt counts as a lapse until it returns.
func (s *Service) parseServed(ctx context.Context, file record, parse func(head []byte) error) error {
	if file.FileUploadSession.CheckLapses >= int64(s.settings.Scan.AttemptsMax) {
		return nil
	}
	if err := s.queries.AddLapses(ctx, sqlcgen.AddLapsesParams{FileID: file.ID, Count: 1}); err != nil {
		return err
	}
	parseErr := s.parseHead(ctx, file, parse)
	returned := sqlcgen.AddLapsesParams{FileID: file.ID, Count: -1}
	return cmp.Or(parseErr, s.queries.AddLapses(context.WithoutCancel(ctx), returned))
}

// parseHead logs a panic of parse and returns no error for it, because another attempt would end alike.
func (s *Service) parseHead(ctx context.Context, file record, parse func(head []byte) error) error {
	content, err := s.openObject(ctx, file, file.ObjectKey)
	if err != nil {
		return err
	}
	head := make([]byte, min(file.SizeBytes, mediatype.HeadBytes))
	_, err = io.ReadFull(content, head)
	_ = content.Close() // It was only read.
	if err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.logPanic(ctx, file, cause)
		}
	}()
	return parse(head)
}
