// Package s3 keeps the bytes of files in an S3 bucket. Its Store implements app.Store.
package s3

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
)

// Store is an object store in one bucket. The parts of an upload are those of
// a multipart upload to the final key, so joining them moves no bytes.
type Store struct {
	core     *minio.Core
	bucket   string
	partSize uint64
}

// New returns the store without contacting it, so that an outage does not stop the start.
func New(settings config.File) (*Store, error) {
	endpoint, err := url.Parse(settings.S3.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("file.s3.endpoint: %w", err)
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = settings.S3.AnswerTimeout
	service, err := minio.NewCore(endpoint.Host, &minio.Options{
		// Other kinds of credentials would ask the metadata service of a cloud.
		Creds:  credentials.NewStaticV4(settings.S3.AccessKey, settings.S3.SecretKey, ""),
		Secure: secure, Region: settings.S3.Region, Transport: impatient{transport, settings.S3.AnswerTimeout},
		// Clients and jobs repeat by themselves, and are better told at once.
		MaxRetries: 1,
	})
	if err != nil {
		return nil, fmt.Errorf("file.s3.endpoint: %w", err)
	}
	return &Store{core: service, bucket: settings.S3.Bucket, partSize: uint64(max(settings.UploadPartBytes, 0))}, nil
}

// Put implements app.Store.
func (s *Store) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	// Without TLS the client would sign in chunks, which not every service decodes.
	_, err := s.core.Client.PutObject(ctx, s.bucket, key, body, size, minio.PutObjectOptions{PartSize: s.partSize, DisableContentSha256: true})
	return translate(err)
}

// Open implements app.Store. The bytes are fetched from where reading starts.
func (s *Store) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	object, err := s.core.Client.GetObject(ctx, s.bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, translate(err)
	}
	if _, err := object.Stat(); err != nil {
		return nil, errors.Join(translate(err), object.Close())
	}
	return object, nil
}

// DeleteExcept implements app.Store.
func (s *Store) DeleteExcept(ctx context.Context, fileID ids.ID, keep []string) error {
	for object := range s.core.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: domain.Prefix(fileID), Recursive: true}) {
		err := object.Err
		if err == nil && !slices.Contains(keep, object.Key) {
			err = s.core.RemoveObject(ctx, s.bucket, object.Key, minio.RemoveObjectOptions{})
		}
		if err != nil {
			return translate(err)
		}
	}
	// A listing that is cancelled just ends.
	return ctx.Err()
}

// BeginParts implements app.Store.
func (s *Store) BeginParts(ctx context.Context, fileID ids.ID) (string, error) {
	uploadID, err := s.core.NewMultipartUpload(ctx, s.bucket, domain.OriginalKey(fileID), minio.PutObjectOptions{})
	return uploadID, translate(err)
}

// PutPart implements app.Store.
func (s *Store) PutPart(ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader) (string, error) {
	// With the digest in the signature the service checks the part too, and the body goes out as it is.
	options := minio.PutObjectPartOptions{Sha256Hex: hex.EncodeToString(part.SHA256), DisableContentSha256: true}
	stored, err := s.core.PutObjectPart(ctx, s.bucket, domain.OriginalKey(upload.FileID), upload.StoreID, int(part.Number), body, part.Size, options)
	return stored.ETag, translate(err)
}

// Join implements app.Store.
func (s *Store) Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	key := domain.OriginalKey(upload.FileID)
	if err := s.send(ctx, key, w); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if len(parts) == 0 {
		return domain.ErrPartsLost
	}
	listed := make([]minio.CompletePart, len(parts))
	for i, part := range parts {
		listed[i] = minio.CompletePart{PartNumber: int(part.Number), ETag: part.StoreETag}
	}
	_, err := s.core.CompleteMultipartUpload(ctx, s.bucket, key, upload.StoreID, listed, minio.PutObjectOptions{})
	lost := slices.Contains([]string{minio.NoSuchUpload, minio.InvalidPart}, minio.ToErrorResponse(err).Code)
	if err != nil && !lost {
		return translate(err)
	}
	// An upload is also unknown if the request of an earlier round has just completed it.
	if err = s.send(ctx, key, w); lost && errors.Is(err, os.ErrNotExist) {
		return domain.ErrPartsLost
	}
	return err
}

func (s *Store) send(ctx context.Context, key string, w io.Writer) error {
	object, _, _, err := s.core.GetObject(ctx, s.bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return translate(err)
	}
	defer object.Close()
	_, err = io.Copy(w, object)
	return err
}

// DiscardParts implements app.Store.
func (s *Store) DiscardParts(ctx context.Context, upload domain.Upload) error {
	if upload.StoreID == "" {
		return nil
	}
	err := s.core.AbortMultipartUpload(ctx, s.bucket, domain.OriginalKey(upload.FileID), upload.StoreID)
	if minio.ToErrorResponse(err).Code == minio.NoSuchUpload {
		return nil
	}
	return translate(err)
}

func translate(err error) error {
	switch answer := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case answer.Code == minio.NoSuchKey:
		return fmt.Errorf("s3: %w: %w", os.ErrNotExist, err)
	case answer.StatusCode == http.StatusInsufficientStorage, strings.HasSuffix(answer.Code, "QuotaExceeded"):
		return fmt.Errorf("s3: %w: %w", domain.ErrStoreFull, err)
	}
	return fmt.Errorf("s3: %w", err)
}
