package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"

	filestore "example.com/bothy/services/server/internal/modules/files/adapters/fs"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	filesapp "example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Why an object is not in the archive as it should be.
var (
	errLost    = errors.New("is missing from the store")
	errChanged = errors.New("has changed in the store, and was saved as it is now")
)

type store struct {
	filesapp.Store
	// sendUpload writes the bytes of a completed upload that may still be in parts.
	sendUpload func(context.Context, domain.Upload, []domain.Part, io.Writer) error
}

func openStore(settings config.File) (store, error) {
	if settings.Storage.Driver == config.DriverS3 {
		// S3 hands out no part before the parts are joined.
		bucket, err := s3.New(settings)
		return store{bucket, bucket.Join}, err
	}
	folder := filestore.New(settings.FS.Root)
	return store{folder, folder.Peek}, nil
}

// save appends an object. After errLost and errChanged the archive can go on.
func (s store) save(ctx context.Context, archive *writer, object filesapp.Object) error {
	if object.Upload != nil {
		entry := &lateEntry{archive: archive, name: filesFolder + object.Key, size: object.Size}
		err := s.sendUpload(ctx, *object.Upload, object.Parts, entry)
		if !entry.begun && (errors.Is(err, os.ErrNotExist) || errors.Is(err, domain.ErrPartsLost)) {
			// After a failover, an image can be pending again with only its cleaned copy, which its check adopts.
			return s.save(ctx, archive, filesapp.Object{Key: domain.CleanedKey(object.Upload.FileID)})
		}
		return err
	}
	content, err := s.Open(ctx, object.Key)
	if errors.Is(err, os.ErrNotExist) {
		return errLost
	} else if err != nil {
		return err
	}
	defer content.Close()
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := archive.begin(filesFolder+object.Key, size); err != nil {
		return err
	}
	digest := sha256.New()
	if _, err := io.CopyN(io.MultiWriter(archive, digest), content, size); err != nil {
		return err
	}
	if object.SHA256 != nil && !bytes.Equal(digest.Sum(nil), object.SHA256) {
		return errChanged
	}
	return nil
}

// lateEntry begins with its first byte, so that a lost object leaves no entry.
type lateEntry struct {
	archive *writer
	name    string
	size    int64
	begun   bool
}

func (e *lateEntry) Write(p []byte) (int, error) {
	if !e.begun {
		e.begun = true
		if err := e.archive.begin(e.name, e.size); err != nil {
			return 0, err
		}
	}
	return e.archive.Write(p)
}
