package backup

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/kernel/ids"
	filesapp "example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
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
func instanceIDFor(ctx context.Context, conn *pgx.Conn) (ids.ID, error) {
	var ofEarlierTry ids.ID
	err := conn.QueryRow(ctx, `SELECT obj_description(to_regclass($1), 'pg_class')::uuid`, unfinishedTable).
		Scan(&ofEarlierTry)
	if err != nil || ofEarlierTry != ids.None {
		return ofEarlierTry, err
	}
	if exists, err := tableExists(ctx, conn, ownerTable); err != nil || !exists {
		return ids.New(), err
	}
	return filesapp.InstanceID(ctx, conn)
}

// refuseUsedStore fails with ErrStoreInUse unless the restored instance may have the store.
func (a *Archive) refuseUsedStore(ctx context.Context, store store, to Target, instanceID ids.ID) error {
	if to.TakeOver {
		return nil
	}
	own, err := filesapp.OwnMark(to.Config, instanceID)
	if err != nil {
		return err
	}
	mark, marked, err := filesapp.ReadMark(ctx, store)
	// Without a mark, an upgrade dump or a store inside data_dir shows that the previous private database is replaced.
	replaces := to.Config.Database.URL == "" && (!a.WithFiles || filesapp.StoreInDataDir(to.Config))
	switch {
	case err != nil:
		return err
	case marked && !mark.Admits(own):
		return ErrStoreInUse
	case marked || replaces:
		return nil
	}
	// A store of a release without marks shows its use only by what it holds.
	for _, prefix := range domain.Shards() {
		objects, err := store.List(ctx, prefix)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(objects, func(object domain.StoredObject) bool { return !object.Hidden }) {
			return ErrStoreInUse
		}
	}
	return nil
}
