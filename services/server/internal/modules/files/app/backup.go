package app

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// Backup implements files.Backup.
type Backup struct {
	config Config
	store  Store
}

// NewBackup returns a Backup of a store.
func NewBackup(config Config, store Store) Backup {
	return Backup{config: config, store: guardedStore{store}}
}

// PauseDeletion implements files.Backup.
func (Backup) PauseDeletion(ctx context.Context, conn *pgx.Conn) error {
	return sqlcgen.New(conn).PauseDeletion(ctx)
}

// NeededObjects implements files.Backup.
func (b Backup) NeededObjects(ctx context.Context, snapshot pgx.Tx) (objects []files.Object, err error) {
	queries := sqlcgen.New(snapshot)
	rows, err := queries.FilesToSave(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		var file record
		file.UploadState, file.ScanStatus, file.Thumbnails = row.UploadState, row.ScanStatus, row.Thumbnails
		if !file.state().Final() {
			parts, err := loadParts(ctx, queries, row.ID)
			if err != nil {
				return nil, err
			}
			upload := domain.Upload{FileID: row.ID, StoreID: string(row.StorageUploadID)}
			objects = append(objects, b.uncheckedUpload(upload, parts, row.SizeBytes))
			continue
		}
		for _, key := range domain.NeededKeys(row.ID, file.state(), row.ObjectKey, file.thumbnails()) {
			if key == row.ObjectKey {
				objects = append(objects, b.storedObject(key, row.SizeBytes, row.Sha256))
			} else {
				objects = append(objects, b.storedObject(key, 0, nil))
			}
		}
	}
	return objects, nil
}

// storedObject is an object that lies whole in the store. Without a digest, any content passes.
func (b Backup) storedObject(key string, size int64, digest []byte) files.Object {
	return files.Object{Key: key, Size: size, Save: func(ctx context.Context, to files.Archive) error {
		return b.saveStored(ctx, to, key, digest)
	}}
}

// uncheckedUpload is the original of a file that waits for its check, and may still be in its parts.
func (b Backup) uncheckedUpload(upload domain.Upload, parts []domain.Part, size int64) files.Object {
	key := domain.OriginalKey(upload.FileID)
	return files.Object{Key: key, Size: size, Save: func(ctx context.Context, to files.Archive) error {
		entry := &lazyEntry{archive: to, key: key, size: size}
		err := b.store.Peek(ctx, upload, parts, entry)
		if !entry.begun && (errors.Is(err, os.ErrNotExist) || errors.Is(err, domain.ErrPartsLost)) {
			// After a failover, an image can be pending again with only its cleaned copy, which its check adopts.
			return b.saveStored(ctx, to, domain.CleanedKey(upload.FileID), nil)
		}
		return err
	}}
}

func (b Backup) saveStored(ctx context.Context, to files.Archive, key string, wantDigest []byte) error {
	content, err := b.store.Open(ctx, key)
	if errors.Is(err, os.ErrNotExist) {
		return files.ErrObjectLost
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
	if err := to.BeginObject(key, size); err != nil {
		return err
	}
	digest := sha256.New()
	if _, err := io.CopyN(io.MultiWriter(to, digest), content, size); err != nil {
		return err
	}
	if wantDigest != nil && !bytes.Equal(digest.Sum(nil), wantDigest) {
		return files.ErrObjectChanged
	}
	return nil
}

// lazyEntry begins its object with the first byte, so that a lost object leaves nothing in the archive.
type lazyEntry struct {
	archive files.Archive
	key     string
	size    int64
	begun   bool
}

func (e *lazyEntry) Write(p []byte) (int, error) {
	if !e.begun {
		e.begun = true
		if err := e.archive.BeginObject(e.key, e.size); err != nil {
			return 0, err
		}
	}
	return e.archive.Write(p)
}
