package app

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

const digestPointer = "#header/Content-Digest"

// Body is the raw body of a request.
type Body struct {
	io.Reader
	// Length is the Content-Length, or -1 if the client sent none.
	Length int64
}

// PutPart stores one part of the actor's upload. digestHeader is its Content-Digest.
func (s *Service) PutPart(
	ctx context.Context,
	fileID ids.ID,
	number int,
	digestHeader string,
	body Body,
) (api.UploadPartResult, error) {
	file, err := s.usableUpload(ctx, fileID)
	if err != nil {
		return api.UploadPartResult{}, err
	}
	part := domain.Part{Number: int64(number)}
	if part.Number < 1 || part.Number > file.FileUploadSession.PartCount {
		return api.UploadPartResult{}, errPartNumber("#path/part_number", file)
	}
	if part.SHA256, err = domain.ParseContentDigest(digestHeader); err != nil {
		return api.UploadPartResult{}, errs.Invalid(digestPointer, "invalid",
			"Send the SHA-256 of the part as sha-256=:<base64>:.")
	}
	if result, err := s.confirmedPart(ctx, fileID, part); !errors.Is(err, pgx.ErrNoRows) {
		return result, err
	}
	if file.sessionState() != domain.SessionOpen {
		return api.UploadPartResult{}, errPartConflict(part.Number)
	}
	part.Size = domain.PartLength(
		part.Number,
		file.FileUploadSession.DeclaredSizeBytes,
		file.FileUploadSession.PartSizeBytes,
	)
	if body.Length >= 0 && body.Length != part.Size {
		return api.UploadPartResult{}, errPartLength(part)
	}

	checked := &partReader{body: body, part: part, left: part.Size, hash: sha256.New()}
	part.StoreETag, err = s.storePart(ctx, file.upload(), part, checked)
	if refusal := checked.refusal.Load(); refusal != nil {
		return api.UploadPartResult{}, refusal
	}
	return s.savePart(ctx, fileID, part, err)
}

// storePart begins the multipart upload of the store with the first part,
// because createUpload may run inside a unit of work.
func (s *Service) storePart(
	ctx context.Context,
	upload domain.Upload,
	part domain.Part,
	body io.Reader,
) (string, error) {
	// A multipart upload exists only in the bucket in which it was begun, so its later parts cannot go astray.
	// A folder has no such id and is checked for every part, because its disk may be unmounted at any time.
	if upload.StoreID == "" {
		if err := s.requireStore(ctx); err != nil {
			return "", err
		}
		offered, err := s.Store.BeginParts(ctx, upload.FileID)
		if err != nil {
			return "", err
		}
		if offered != "" {
			if upload.StoreID, err = s.saveStoreUploadID(ctx, upload.FileID, offered); err != nil {
				return "", err
			}
		}
	}
	return s.Store.PutPart(ctx, upload, part, body)
}

// saveStoreUploadID stores the id of a new multipart upload, and returns the one that all parts must use. If another
// part has stored its id first, the new multipart upload is aborted.
func (s *Service) saveStoreUploadID(ctx context.Context, fileID ids.ID, offered string) (string, error) {
	adopted, err := s.queries.AdoptStorageUpload(ctx, sqlcgen.AdoptStorageUploadParams{
		FileID: fileID, Offered: offered,
	})
	// After any other error the offer may have been stored.
	if lost := err == nil && string(adopted) != offered; lost || errors.Is(err, pgx.ErrNoRows) {
		if err := s.Store.DiscardParts(ctx, domain.Upload{FileID: fileID, StoreID: offered}); err != nil {
			s.Logger.WarnContext(ctx, "an empty multipart upload stays in the bucket", "file_id", fileID, "error", err)
		}
	}
	return string(adopted), err
}

// savePart records a stored part. The session may have ended during the
// transfer, which then is also the cause of any storeErr.
func (s *Service) savePart(
	ctx context.Context,
	fileID ids.ID,
	part domain.Part,
	storeErr error,
) (api.UploadPartResult, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.UploadPartResult, error) {
		session, err := s.queries.ShareSession(ctx, fileID)
		if err != nil {
			return api.UploadPartResult{}, errs.OrMissing(err)
		}
		state := domain.SessionState(session.State)
		if state != domain.SessionOpen {
			txn.Outside(ctx, func(ctx context.Context) { s.tryPurge(ctx, fileID) })
		}
		switch {
		case state.Gone(session.ExpiresAt, s.Clock.Now()):
			err = errUploadGone()
		case state == domain.SessionOpen && storeErr != nil:
			err = s.storeFailure(ctx, fileID, storeErr)
		case state == domain.SessionOpen:
			err = s.queries.InsertPart(ctx, sqlcgen.InsertPartParams{
				FileID: fileID, PartNumber: part.Number, SizeBytes: part.Size, Sha256: part.SHA256,
				Etag: zeronull.Text(part.StoreETag), CreatedAt: s.Clock.Now(),
			})
		}
		if err != nil {
			return api.UploadPartResult{}, err
		}
		return s.confirmedPart(ctx, fileID, part)
	})
}

// confirmedPart answers the repeat of a part that is confirmed already. For a new part it returns pgx.ErrNoRows.
func (s *Service) confirmedPart(ctx context.Context, fileID ids.ID, part domain.Part) (api.UploadPartResult, error) {
	row, err := s.queries.Part(ctx, sqlcgen.PartParams{FileID: fileID, PartNumber: part.Number})
	if err != nil {
		return api.UploadPartResult{}, err
	}
	if !bytes.Equal(row.Sha256, part.SHA256) {
		return api.UploadPartResult{}, errPartConflict(part.Number)
	}
	return partResult(partOf(row)), nil
}

func loadParts(ctx context.Context, queries *sqlcgen.Queries, fileID ids.ID) ([]domain.Part, error) {
	rows, err := queries.Parts(ctx, fileID)
	parts := make([]domain.Part, len(rows))
	for i, row := range rows {
		parts[i] = partOf(row)
	}
	return parts, err
}

func partOf(row sqlcgen.FileUploadPart) domain.Part {
	return domain.Part{Number: row.PartNumber, Size: row.SizeBytes, SHA256: row.Sha256, StoreETag: string(row.Etag)}
}

func partResult(part domain.Part) api.UploadPartResult {
	return api.UploadPartResult{PartNumber: int(part.Number), Etag: part.ETag()}
}

func errPartNumber(pointer string, file record) error {
	return errs.Invalid(pointer, "out_of_range", "This upload has the parts 1 to %d.", file.FileUploadSession.PartCount)
}

func errPartConflict(number int64) error {
	return errs.New(errs.Conflict,
		"Part %d was confirmed with other content. To send a changed file, start a new upload.", number).
		Because("part_conflict")
}

func errPartLength(part domain.Part) *errs.Error {
	return errs.Invalid("", "part_digest_mismatch",
		"Part %d must be %d bytes long. Nothing of it was stored.", part.Number, part.Size)
}

// partReader passes on a body that has the length and the digest of its part.
// It holds back the last bytes until both are proven, so that a store that
// counts bytes instead of waiting for the end never gets a whole wrong part.
type partReader struct {
	body io.Reader
	part domain.Part
	left int64
	hash hash.Hash
	// An HTTP client may still be reading when its request has returned.
	refusal atomic.Pointer[errs.Error]
}

func (r *partReader) Read(p []byte) (int, error) {
	if refusal := r.refusal.Load(); refusal != nil {
		return 0, refusal
	}
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.body.Read(p[:min(int64(len(p)), r.left)])
	r.hash.Write(p[:n])
	r.left -= int64(n)
	var refusal *errs.Error
	switch {
	case r.left > 0 && err == nil:
		return n, nil
	case r.left > 0 || !exhausted(r.body):
		refusal = errPartLength(r.part)
	case !bytes.Equal(r.hash.Sum(nil), r.part.SHA256):
		refusal = errs.Invalid(digestPointer, "part_digest_mismatch",
			"The bytes that arrived have another SHA-256. Nothing of them was stored.")
	default:
		return n, nil
	}
	r.refusal.Store(refusal)
	return 0, refusal
}

func exhausted(body io.Reader) bool {
	_, err := io.ReadFull(body, make([]byte, 1))
	return errors.Is(err, io.EOF)
}
