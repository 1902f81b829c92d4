package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

const probeContent = "written by bothy doctor"

// ProbeBucket makes every call that the server makes, on a file that no row knows. Each has the timeout to itself.
func ProbeBucket(ctx context.Context, bucket Store, timeout time.Duration) (result files.BucketProbe) {
	f := &probeFile{store: bucket, timeout: timeout, upload: domain.Upload{FileID: ids.New()}}
	if result.Write = f.try(ctx, "write an object", f.write); result.Write != nil {
		return result
	}
	result.Read = f.try(ctx, "read an object", f.read)
	result.UploadInParts = f.uploadInParts(ctx)
	result.AbortUpload = f.try(ctx, "abort a multipart upload", f.abortUpload)
	result.Delete = f.try(ctx, "delete the object", f.delete)
	result.KeepsVersions = errors.Is(result.Delete, domain.ErrVersionsKept)
	return result
}

// probeFile is the file on which the calls are tried.
type probeFile struct {
	store   Store
	timeout time.Duration
	upload  domain.Upload
	part    domain.Part
}

// try gives one step its own time limit, and its name to its error.
func (f *probeFile) try(ctx context.Context, name string, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	if err := step(ctx); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// write leaves the key of the original free for the multipart upload.
func (f *probeFile) write(ctx context.Context) error {
	content := strings.NewReader(probeContent)
	return f.store.Put(ctx, domain.CleanedKey(f.upload.FileID), content, content.Size())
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
	if err == nil && string(rest) != probeContent[1:] {
		return errors.New("the bytes are not those that were written")
	}
	return err
}

func (f *probeFile) uploadInParts(ctx context.Context) error {
	if err := f.try(ctx, "begin a multipart upload", f.begin); err != nil {
		return err
	}
	if err := f.try(ctx, "upload a part", f.putPart); err != nil {
		return err
	}
	return f.try(ctx, "complete a multipart upload", f.complete)
}

func (f *probeFile) begin(ctx context.Context) (err error) {
	f.upload.StoreID, err = f.store.BeginParts(ctx, f.upload.FileID)
	return err
}

func (f *probeFile) putPart(ctx context.Context) (err error) {
	digest := sha256.Sum256([]byte(probeContent))
	f.part = domain.Part{Number: 1, Size: int64(len(probeContent)), SHA256: digest[:]}
	f.part.StoreETag, err = f.store.PutPart(ctx, f.upload, f.part, strings.NewReader(probeContent))
	return err
}

func (f *probeFile) complete(ctx context.Context) error {
	return f.store.Join(ctx, f.upload, []domain.Part{f.part}, io.Discard)
}

// abortUpload aborts the upload whether or not it was completed, as the server does. S3 checks the right before it
// looks for the upload, and a new one would stay for ever where the right is missing.
func (f *probeFile) abortUpload(ctx context.Context) error {
	return f.store.DiscardParts(ctx, f.upload)
}

func (f *probeFile) delete(ctx context.Context) error {
	return f.store.DeleteExcept(ctx, f.upload.FileID, nil)
}
