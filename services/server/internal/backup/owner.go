package backup

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files"
)

// ErrStoreInUse refuses a restore whose instance would delete the files of another.
var ErrStoreInUse = errors.New("the file store belongs to another instance: " +
	"name an empty file.fs.root or bucket, or add --take-over if this restore replaces that instance, " +
	"which then stops deleting from the store")

// ownerTable holds the id of an instance.
const ownerTable = "file_store_owner"

// instanceIDFor returns the id that the restored instance gets. It is never the one in the archive. What the
// restore replaces may have marked the store already, and so hands on its id: an earlier try, or the instance
// without accounts that the package's service makes.
func instanceIDFor(ctx context.Context, conn *pgx.Conn, store files.Backup) (ids.ID, error) {
	var ofEarlierTry ids.ID
	err := conn.QueryRow(ctx, `SELECT obj_description(to_regclass($1), 'pg_class')::uuid`, unfinishedTable).
		Scan(&ofEarlierTry)
	if err != nil || ofEarlierTry != ids.None {
		return ofEarlierTry, err
	}
	if exists, err := tableExists(ctx, conn, ownerTable); err != nil || !exists {
		return ids.New(), err
	}
	return store.InstanceID(ctx, conn)
}

// refuseUsedStore fails with ErrStoreInUse unless the restored instance may have the store.
func (a *Archive) refuseUsedStore(ctx context.Context, to Target, instanceID ids.ID) error {
	if to.TakeOver {
		return nil
	}
	inUse, err := to.Files.StoreInUse(ctx, instanceID, a.WithFiles)
	if inUse {
		return ErrStoreInUse
	}
	return err
}
