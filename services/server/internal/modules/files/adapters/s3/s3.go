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

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Store is an object store in one bucket. The parts of an upload are those of
// a multipart upload to the final key, so joining them moves no bytes.
type Store struct {
	core     *minio.Core
	settings config.S3
	partSize uint64
}

// New returns the store without contacting it, so that an outage does not stop the start.
func New(settings config.File) (*Store, error) {
	transport, err := minio.DefaultTransport(strings.HasPrefix(settings.S3.Endpoint, "https:"))
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = 0 // silenceLimit covers this wait too.
	return newStore(settings, transport)
}

func newStore(settings config.File, transport *http.Transport) (*Store, error) {
	endpoint, err := url.Parse(settings.S3.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("file.s3.endpoint: %w", err)
	}
	lookups := map[string]minio.BucketLookupType{
		config.AddressingPath: minio.BucketLookupPath, config.AddressingVirtualHost: minio.BucketLookupDNS,
	}
	service, err := minio.NewCore(endpoint.Host, &minio.Options{
		// Other kinds of credentials would ask the metadata service of a cloud.
		Creds:  credentials.NewStaticV4(settings.S3.AccessKey, settings.S3.SecretKey, ""),
		Secure: endpoint.Scheme == "https", Region: settings.S3.Region,
		Transport:    silenceLimit{transport, settings.S3.AnswerTimeout},
		BucketLookup: lookups[settings.S3.Addressing], // The zero value lets the client choose.
		// Store.retry repeats calls.
		MaxRetries: 1,
	})
	if err != nil {
		return nil, fmt.Errorf("file.s3.endpoint: %w", err)
	}
	return &Store{core: service, settings: settings.S3, partSize: uint64(max(settings.UploadPartBytes, 0))}, nil
}

// maxSinglePut is the largest object that S3 takes in one request.
const maxSinglePut = 5 << 30

// Put implements app.Store. It is retried if body is an io.ReaderAt, which can be read again from its start.
func (s *Store) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	put := func(body io.Reader) error {
		_, err := s.core.Client.PutObject(ctx, s.settings.Bucket, key, body, size, minio.PutObjectOptions{
			// A crash would leave parts behind that no row knows of, so they are used only where S3 demands it.
			DisableMultipart: size <= maxSinglePut, PartSize: s.partSize,
			// Without TLS the client would sign in chunks, which not every service decodes.
			DisableContentSha256: true,
		})
		return err
	}
	repeatable, ok := body.(io.ReaderAt)
	if !ok {
		return translate(put(body))
	}
	return translate(s.retry(ctx, func() error { return put(io.NewSectionReader(repeatable, 0, size)) }))
}

// Open implements app.Store. The bytes are fetched from where reading starts.
func (s *Store) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	content := &object{ctx: ctx, store: s, key: key}
	if err := s.retry(ctx, content.stat); err != nil {
		return nil, translate(err)
	}
	return content, nil
}

// List implements app.Store. Where versions cannot be listed, it knows of no hidden object.
func (s *Store) List(ctx context.Context, prefix string) (stored []domain.StoredObject, err error) {
	objects, err := s.list(ctx, minio.ListObjectsOptions{Prefix: prefix})
	if err != nil {
		return nil, translate(err)
	}
	versions, err := s.list(ctx, minio.ListObjectsOptions{Prefix: prefix, WithVersions: true})
	if err != nil && !refused(ctx, err) {
		return nil, translate(err)
	}
	for _, version := range versions {
		if version.IsDeleteMarker && version.IsLatest {
			objects = append(objects, version)
		}
	}
	for _, object := range objects {
		if domain.FileOf(object.Key) != ids.None {
			stored = append(stored, domain.StoredObject{
				Key: object.Key, Size: object.Size, Hidden: object.IsDeleteMarker,
			})
		}
	}
	return stored, nil
}

func (s *Store) list(ctx context.Context, options minio.ListObjectsOptions) (objects []minio.ObjectInfo, err error) {
	options.Recursive = true
	err = s.retry(ctx, func() error {
		objects = nil
		for object := range s.core.ListObjectsIter(ctx, s.settings.Bucket, options) {
			if object.Err != nil {
				return object.Err
			}
			objects = append(objects, object)
		}
		// A listing that is cancelled just ends.
		return ctx.Err()
	})
	return objects, err
}

// BeginParts implements app.Store.
func (s *Store) BeginParts(ctx context.Context, fileID ids.ID) (string, error) {
	key := domain.OriginalKey(fileID)
	uploadID, err := s.core.NewMultipartUpload(ctx, s.settings.Bucket, key, minio.PutObjectOptions{})
	return uploadID, translate(err)
}

// PutPart implements app.Store.
func (s *Store) PutPart(ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader) (string, error) {
	// With the digest in the signature the service checks the part too, and the body goes out as it is.
	options := minio.PutObjectPartOptions{Sha256Hex: hex.EncodeToString(part.SHA256), DisableContentSha256: true}
	key, number := domain.OriginalKey(upload.FileID), int(part.Number)
	stored, err := s.core.PutObjectPart(ctx, s.settings.Bucket, key, upload.StoreID, number, body, part.Size, options)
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
	err := s.retry(ctx, func() error {
		var options minio.PutObjectOptions
		_, err := s.core.CompleteMultipartUpload(ctx, s.settings.Bucket, key, upload.StoreID, listed, options)
		return err
	})
	lost := slices.Contains([]string{minio.NoSuchUpload, minio.InvalidPart}, minio.ToErrorResponse(err).Code)
	if err != nil && !lost {
		return translate(err)
	}
	// An upload is also unknown if an earlier try or round has just completed it.
	if err = s.send(ctx, key, w); lost && errors.Is(err, os.ErrNotExist) {
		return domain.ErrPartsLost
	}
	return err
}

// Peek implements app.Store. It has to join the parts, because S3 hands out none of them before that.
func (s *Store) Peek(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	return s.Join(ctx, upload, parts, w)
}

func (s *Store) send(ctx context.Context, key string, w io.Writer) error {
	content := &object{ctx: ctx, store: s, key: key}
	defer content.dropAnswer()
	if err := s.retry(ctx, content.fetch); err != nil {
		return translate(err)
	}
	_, err := io.Copy(w, content)
	return err
}

// DiscardParts implements app.Store.
func (s *Store) DiscardParts(ctx context.Context, upload domain.Upload) error {
	if upload.StoreID == "" {
		return nil
	}
	err := s.retry(ctx, func() error {
		return s.core.AbortMultipartUpload(ctx, s.settings.Bucket, domain.OriginalKey(upload.FileID), upload.StoreID)
	})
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
	case answer.Code == minio.NoSuchUpload:
		return fmt.Errorf("s3: %w: %w", domain.ErrPartsLost, err)
	case answer.StatusCode == http.StatusInsufficientStorage, strings.HasSuffix(answer.Code, "QuotaExceeded"):
		return fmt.Errorf("s3: %w: %w", domain.ErrStoreFull, err)
	case answer.StatusCode == http.StatusForbidden:
		return fmt.Errorf("s3: %w: %w", os.ErrPermission, err)
	}
	return fmt.Errorf("s3: %w", err)
}
