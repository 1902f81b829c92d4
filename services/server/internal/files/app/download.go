package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Download is an open object that the actor may have. The caller closes Content.
type Download struct {
	Content  io.ReadSeekCloser
	Name     string
	MIMEType string
	ETag     string
}

// Download opens the bytes of a servable file.
func (s *Service) Download(ctx context.Context, fileID ids.ID) (Download, error) {
	file, err := s.servable(ctx, fileID)
	if err != nil {
		return Download{}, err
	}
	content, err := s.openObject(ctx, fileID, file.ObjectKey)
	return Download{Content: content, Name: file.OriginalName, MIMEType: file.MimeType, ETag: fmt.Sprintf(`"%x"`, file.Sha256)}, err
}

// Thumbnail opens a preview of a servable image.
func (s *Service) Thumbnail(ctx context.Context, fileID ids.ID, size api.ThumbnailSize) (Download, error) {
	file, err := s.servable(ctx, fileID)
	if err != nil {
		return Download{}, err
	}
	for _, thumbnail := range file.thumbnails() {
		if thumbnail.Size == size {
			content, err := s.openObject(ctx, fileID, domain.ThumbnailKey(fileID, size))
			return Download{
				Content: content, Name: fmt.Sprintf("%s.%s", size, path.Base(thumbnail.MIMEType)),
				MIMEType: thumbnail.MIMEType, ETag: fmt.Sprintf(`"%x-%s"`, file.Sha256, size),
			}, err
		}
	}
	return Download{}, errs.Missing()
}

var blockedBecause = map[api.FailureReason]string{
	api.FailureReasonSizeMismatch:       "The bytes that arrived do not have the announced size. Upload the file again.",
	api.FailureReasonChecksumMismatch:   "The bytes that arrived do not have the announced SHA-256. Upload the file again.",
	api.FailureReasonFileTypeDenied:     "Files of this type are not accepted.",
	api.FailureReasonAborted:            "The upload was aborted.",
	api.FailureReasonExpired:            "The upload was not completed in time.",
	api.FailureReasonMalwareDetected:    "The virus scanner found malware, and the bytes were deleted.",
	api.FailureReasonEncrypted:          "The file is encrypted, so it could not be checked. An owner can release it.",
	api.FailureReasonScanLimitsExceeded: "The file exceeds the limits of the virus scanner. An owner can release it.",
	api.FailureReasonScanFailed:         "The virus scanner failed on this file. An owner can release it.",
}

func (s *Service) servable(ctx context.Context, fileID ids.ID) (record, error) {
	file, err := s.readable(ctx, fileID)
	if err != nil || file.state().Servable() {
		return file, err
	}
	if file.state().Final() {
		reason := api.FailureReason(file.FailureReason)
		return record{}, errs.New(errs.FileBlocked, "%s", blockedBecause[reason]).Because(string(reason))
	}
	return record{}, errs.New(errs.FileNotReady, "%s", cmp.Or(string(file.WaitReason), "The file has not been checked yet.")).
		After(s.settings.Scan.SweepInterval)
}

func (s *Service) openObject(ctx context.Context, fileID ids.ID, key string) (io.ReadSeekCloser, error) {
	content, err := s.Store.Open(ctx, key)
	if err == nil {
		return storeReader{content, func(err error) error { return s.storeFailure(ctx, fileID, err) }}, nil
	}
	if _, deleted := s.load(ctx, fileID); deleted != nil {
		return nil, deleted
	}
	return nil, s.storeFailure(ctx, fileID, err)
}

// storeReader turns a failure in the middle of an object into what the caller is told.
type storeReader struct {
	io.ReadSeekCloser
	explain func(error) error
}

func (r storeReader) Read(p []byte) (int, error) {
	n, err := r.ReadSeekCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.explain(err)
	}
	return n, err
}
