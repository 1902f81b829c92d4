package app

import (
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// InstanceID implements files.Backup.
func (Backup) InstanceID(ctx context.Context, conn *pgx.Conn) (ids.ID, error) {
	owner, err := sqlcgen.New(conn).StoreOwner(ctx)
	return owner.InstanceID, err
}

// StoreInUse implements files.Backup.
func (b Backup) StoreInUse(ctx context.Context, instanceID ids.ID, withFiles bool) (bool, error) {
	own, err := ownMark(b.config, instanceID)
	if err != nil {
		return false, err
	}
	mark, marked, err := readMark(ctx, b.store)
	if err != nil {
		return false, err
	}
	if marked {
		return !mark.Admits(own), nil
	}
	// Without a mark, an upgrade dump or a store inside data_dir shows that the previous private database is replaced.
	if b.config.PrivateDatabase && (!withFiles || storeInDataDir(b.config)) {
		return false, nil
	}
	// A store of a release without marks shows its use only by what it holds.
	for _, prefix := range domain.Shards() {
		objects, err := b.store.List(ctx, prefix)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(objects, func(object domain.StoredObject) bool { return !object.Hidden }) {
			return true, nil
		}
	}
	return false, nil
}

// MarkStore implements files.Backup.
func (b Backup) MarkStore(ctx context.Context, instanceID ids.ID) error {
	return writeMark(ctx, b.store, b.config, instanceID)
}

// PutObject implements files.Backup.
func (b Backup) PutObject(ctx context.Context, key string, content *io.SectionReader) error {
	return b.store.Put(ctx, key, content, content.Size())
}

// FinishRestore implements files.Backup. The restored rows become another instance than the one that was saved,
// which may still be running.
func (b Backup) FinishRestore(ctx context.Context, conn *pgx.Conn, instanceID ids.ID, withFiles bool) error {
	queries := sqlcgen.New(conn)
	if withFiles {
		// The archive has no parts of open uploads. Those now list none, so their clients send them again.
		if err := queries.ForgetParts(ctx); err != nil {
			return err
		}
	}
	return recordStoreOwner(ctx, queries, b.config, instanceID)
}
