package doctor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

const (
	fixBucket = "Check file.s3.endpoint and file.s3.addressing, that the bucket exists, " +
		"and that the key may get, put, list and delete in it."
	fixVersions = "Allow the key s3:ListBucketVersions and s3:DeleteObjectVersion, and use a bucket without object lock."
)

// checkBucket makes every call that the server makes, on a file that no row knows. It reports whether the bucket
// can be read.
func checkBucket(ctx context.Context, settings config.File, p part) (readable bool) {
	store, err := s3.New(settings)
	if err != nil {
		p.fail(err.Error(), fixBucket)
		return false
	}
	file := &probeFile{store: store, upload: domain.Upload{FileID: ids.New()}}
	if err := try(ctx, "write an object", file.write); err != nil {
		p.fail(err.Error(), fixBucket)
		return false
	}
	readErr := try(ctx, "read an object", file.read)
	partsErr := file.uploadInParts(ctx)
	abortErr := file.abortUpload(ctx)
	deleteErr := try(ctx, "delete the object", file.delete)

	for _, err := range []error{readErr, partsErr} {
		if err != nil {
			p.fail(err.Error(), fixBucket)
		}
	}
	if partsErr == nil && abortErr != nil {
		p.warn(abortErr.Error(), "Allow the key s3:AbortMultipartUpload. Files are deleted without it, "+
			"but empty multipart uploads can stay.")
	}
	if errors.Is(deleteErr, domain.ErrVersionsKept) {
		p.fail(deleteErr.Error(), fixVersions)
	} else if deleteErr != nil {
		p.fail(deleteErr.Error(), fixBucket)
	}
	if errors.Join(readErr, partsErr, abortErr, deleteErr) == nil {
		p.okf("wrote, read, listed and deleted objects in the bucket %s, also in parts", settings.S3.Bucket)
	}
	return readErr == nil
}

// try gives one step its own time limit, and its name to its error.
func try(ctx context.Context, name string, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := step(ctx); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// probeFile is the file on which the calls are tried.
type probeFile struct {
	store  *s3.Store
	upload domain.Upload
	part   domain.Part
}

// write leaves the key of the original free for the multipart upload.
func (f *probeFile) write(ctx context.Context) error {
	return f.store.Put(ctx, domain.CleanedKey(f.upload.FileID), strings.NewReader(probe), int64(len(probe)))
}

// read starts in the middle, as a download that resumes does.
func (f *probeFile) read(ctx context.Context) error {
	object, err := f.store.Open(ctx, domain.CleanedKey(f.upload.FileID))
	if err != nil {
		return err
	}
	defer object.Close()
	if _, err := object.Seek(1, io.SeekStart); err != nil {
		return err
	}
	rest, err := io.ReadAll(object)
	if err == nil && string(rest) != probe[1:] {
		return errors.New("the bytes are not those that were written")
	}
	return err
}

func (f *probeFile) uploadInParts(ctx context.Context) error {
	if err := try(ctx, "begin a multipart upload", f.begin); err != nil {
		return err
	}
	if err := try(ctx, "upload a part", f.putPart); err != nil {
		return err
	}
	return try(ctx, "complete a multipart upload", f.complete)
}

func (f *probeFile) begin(ctx context.Context) (err error) {
	f.upload.StoreID, err = f.store.BeginParts(ctx, f.upload.FileID)
	return err
}

func (f *probeFile) putPart(ctx context.Context) (err error) {
	digest := sha256.Sum256([]byte(probe))
	f.part = domain.Part{Number: 1, Size: int64(len(probe)), SHA256: digest[:]}
	f.part.StoreETag, err = f.store.PutPart(ctx, f.upload, f.part, strings.NewReader(probe))
	return err
}

func (f *probeFile) complete(ctx context.Context) error {
	return f.store.Join(ctx, f.upload, []domain.Part{f.part}, io.Discard)
}

// abortUpload aborts the upload whether or not it was completed, as the server does. S3 checks the right before it
// looks for the upload, and a new one would stay for ever where the right is missing.
func (f *probeFile) abortUpload(ctx context.Context) error {
	return try(ctx, "abort a multipart upload", func(ctx context.Context) error {
		return f.store.DiscardParts(ctx, f.upload)
	})
}

func (f *probeFile) delete(ctx context.Context) error {
	return f.store.DeleteExcept(ctx, f.upload.FileID, nil)
}
