package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

// Object is something in the store that a backup must hold.
type Object struct {
	Key string
	// Size and SHA256 are zero for a thumbnail, whose row has neither.
	Size   int64
	SHA256 []byte
	// Upload is set for a file that waits for its check. It may still be in its Parts.
	Upload *domain.Upload
	Parts  []domain.Part
}

// PauseDeletion keeps every process from deleting stored bytes until conn is
// closed. It waits for the end of another pause.
func PauseDeletion(ctx context.Context, conn sqlcgen.DBTX) error {
	return sqlcgen.New(conn).PauseDeletion(ctx)
}

// NeededObjects lists what the rows in a snapshot need. It leaves out uploads that are still open.
func NeededObjects(ctx context.Context, snapshot sqlcgen.DBTX) (objects []Object, err error) {
	queries := sqlcgen.New(snapshot)
	rows, err := queries.FilesToSave(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		file := record{
			File: sqlcgen.File{UploadState: row.UploadState, ScanStatus: row.ScanStatus, Thumbnails: row.Thumbnails},
		}
		if file.state().Final() {
			for _, key := range domain.NeededKeys(row.ID, file.state(), row.ObjectKey, file.thumbnails()) {
				object := Object{Key: key}
				if key == row.ObjectKey {
					object.Size, object.SHA256 = row.SizeBytes, row.Sha256
				}
				objects = append(objects, object)
			}
			continue
		}
		parts, err := queries.Parts(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		object := Object{
			Key:    domain.OriginalKey(row.ID),
			Size:   row.SizeBytes,
			Upload: &domain.Upload{FileID: row.ID, StoreID: string(row.StorageUploadID)},
		}
		for _, part := range parts {
			object.Parts = append(object.Parts, partOf(part))
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// ForgetParts fits restored rows to a store that holds only NeededObjects. An
// open upload then lists no parts, and its client sends them again.
func ForgetParts(ctx context.Context, db sqlcgen.DBTX) error {
	return sqlcgen.New(db).ForgetParts(ctx)
}

// InstanceID returns the id by which the mark of a store names the instance in db.
func InstanceID(ctx context.Context, db sqlcgen.DBTX) (ids.ID, error) {
	owner, err := sqlcgen.New(db).StoreOwner(ctx)
	return owner.InstanceID, err
}

// SetStoreOwner makes db the instance that WriteMark has named in the store of the settings. Restored rows so
// become another instance than the one that was saved, which may still be running.
func SetStoreOwner(ctx context.Context, db sqlcgen.DBTX, settings config.File, instanceID ids.ID) error {
	owner := sqlcgen.SetStoreOwnerParams{InstanceID: instanceID, MarkedStore: storeAddress(settings)}
	return sqlcgen.New(db).SetStoreOwner(ctx, owner)
}
