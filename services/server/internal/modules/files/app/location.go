package app

import (
	"context"
	"crypto/sha256"
	"io"

	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/location"
	"example.com/bothy/services/server/internal/modules/files/domain/picture"
)

// removeLocation stores the cleaned copy of a photo or recording if there is anything to remove, and enters the
// result in file, whose object starts with head.
func (s *Service) removeLocation(ctx context.Context, file *record, head []byte) error {
	if picture.Supported(file.MimeType) {
		return s.prepareImage(ctx, file)
	}
	plan, err := s.planCleaning(ctx, *file, head)
	if err != nil || !plan.Cleans {
		file.LocationMayRemain = plan.MayRemain
		return err
	}
	if !s.noteCleaning(file, plan.Changes(), plan.MayRemain) {
		return nil
	}
	original, err := s.Store.Open(ctx, file.ObjectKey)
	if err != nil {
		return err
	}
	defer original.Close()
	digest := sha256.New()
	err = s.Store.Put(ctx, domain.CleanedKey(file.ID), io.TeeReader(plan.Apply(original), digest), file.SizeBytes)
	file.ObjectKey, file.Sha256 = domain.CleanedKey(file.ID), digest.Sum(nil)
	return err
}

// foreseeLocation returns the mark that removeLocation will set, and stores nothing.
func (s *Service) foreseeLocation(ctx context.Context, file record, head []byte) (bool, error) {
	hasMetadata, mayRemain, err := s.lookForLocation(ctx, file, head)
	s.noteCleaning(&file, hasMetadata, mayRemain)
	return file.LocationMayRemain, err
}

// lookForLocation reports whether cleaning would remove anything from a file, and whether a location may outlast that.
func (s *Service) lookForLocation(
	ctx context.Context, file record, head []byte,
) (hasMetadata, mayRemain bool, err error) {
	if !picture.Supported(file.MimeType) {
		plan, err := s.planCleaning(ctx, file, head)
		return plan.Changes(), plan.MayRemain, err
	}
	// The metadata of these formats can stand anywhere, so the whole image is read.
	stripped, err := s.stripImage(ctx, file)
	if err != nil || stripped == nil {
		return false, true, err
	}
	defer stripped.discard()
	return stripped.differs, stripped.damaged, nil
}

// noteCleaning sets the two flags of a file that can be cleaned, and reports whether its copy has to be stored.
func (s *Service) noteCleaning(file *record, hasMetadata, mayRemain bool) (store bool) {
	// An adopted copy has been cleaned already, and is not written again.
	strip := s.settings.Image.StripMetadata && !file.MetadataRemoved
	file.MetadataRemoved = file.MetadataRemoved || strip
	file.LocationMayRemain = mayRemain || hasMetadata && !file.MetadataRemoved
	return strip && hasMetadata
}

// planCleaning reads the structure of a file that is not an image which prepareImage handles.
func (s *Service) planCleaning(ctx context.Context, file record, head []byte) (location.Plan, error) {
	if !location.Concerns(file.MimeType) {
		return location.Plan{}, nil
	}
	content := s.contentOf(ctx, file, head)
	// A recording in fragments has its structure spread over all of it, and that is walked several times.
	const walks = 6
	content.bytesLeft += walks * file.SizeBytes
	content.fetchesLeft *= walks
	plan := location.Find(content, file.SizeBytes, file.MimeType, s.settings.Scan.MaxStructureBytes)
	return plan, content.close()
}
