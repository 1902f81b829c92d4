package app

import (
	"context"
	"io"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/encryption"
	"example.com/bothy/services/server/internal/modules/files/domain/mediatype"
)

// detectType returns the media type of a stored file that starts with head.
func (s *Service) detectType(ctx context.Context, file record, head []byte) (string, error) {
	content := s.contentOf(ctx, file, head)
	mediaType := mediatype.Detect(content, file.SizeBytes)
	return mediaType, content.close()
}

// confirmClean returns the verdict on a file that the scanner has called clean, which it also does with many kinds
// of encrypted file.
func (s *Service) confirmClean(
	ctx context.Context,
	file record,
	head []byte,
	mediaType string,
) (domain.Verdict, error) {
	content := s.contentOf(ctx, file, head)
	lock := encryption.Inspect(content, file.SizeBytes, mediaType)
	switch err := content.close(); {
	case err != nil:
		return domain.Verdict{}, err
	case lock == encryption.Secret:
		return domain.Verdict{Finding: domain.Encrypted}, nil
	case content.exhausted():
		return domain.Verdict{Finding: domain.OverLimit}, nil
	case lock == encryption.Unknown:
		return domain.Verdict{Finding: domain.Unreadable}, nil
	case lock == encryption.DefaultPassword:
		return s.scanUnlocked(ctx, file)
	}
	return domain.Verdict{Finding: domain.Clean}, nil
}

// scanUnlocked scans a decrypted copy of a workbook that opens without a password.
func (s *Service) scanUnlocked(ctx context.Context, file record) (domain.Verdict, error) {
	unlocked, err := s.newSpool()
	if err != nil {
		return domain.Verdict{}, err
	}
	defer unlocked.discard()
	if unlocked.size, err = s.copyObject(ctx, unlocked, file.ObjectKey); err != nil {
		return domain.Verdict{}, err
	}
	if encryption.Unlock(unlocked, unlocked.size) != nil {
		return domain.Verdict{Finding: domain.Encrypted}, nil
	}
	return s.Scanner.Scan(ctx, func(scanner io.Writer) error {
		_, err := io.Copy(scanner, unlocked.content())
		return err
	})
}
