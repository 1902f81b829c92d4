package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// maxMarkBytes is far above any real mark.
const maxMarkBytes = 4 << 10

// readMark returns the mark of a store, if it has one. A mark that cannot be decoded names no owner.
func readMark(ctx context.Context, store Store) (mark domain.Mark, marked bool, err error) {
	object, err := store.Open(ctx, domain.MarkKey)
	if errors.Is(err, os.ErrNotExist) {
		return domain.Mark{}, false, nil
	} else if err != nil {
		return domain.Mark{}, false, fmt.Errorf("read %s in the store: %w", domain.MarkKey, err)
	}
	defer object.Close()
	content, err := io.ReadAll(io.LimitReader(object, maxMarkBytes))
	if err != nil {
		return domain.Mark{}, false, fmt.Errorf("read %s in the store: %w", domain.MarkKey, err)
	}
	if json.Unmarshal(content, &mark) != nil {
		return domain.Mark{}, true, nil
	}
	return mark, true, nil
}

// ownMark returns the mark of an instance that runs with cfg. It writes nothing, so its DataDirID is empty until
// writeMark has run in that data_dir.
func ownMark(cfg Config, instanceID ids.ID) (domain.Mark, error) {
	mark := domain.Mark{InstanceID: instanceID}
	if !cfg.PrivateDatabase {
		return mark, nil
	}
	id, err := dataDirID(cfg.DataDir, filepath.Join(cfg.DataDir, dataDirIDFile))
	if errors.Is(err, os.ErrNotExist) {
		return mark, nil
	}
	mark.DataDirID = id
	return mark, err
}

// writeMark makes an instance that runs with cfg the owner of the store, whoever owned it before. Its data_dir
// gets a new id, so that not even an exact image of that folder is admitted any longer.
func writeMark(ctx context.Context, store Store, cfg Config, instanceID ids.ID) error {
	if !cfg.PrivateDatabase {
		return putMark(ctx, store, domain.Mark{InstanceID: instanceID})
	}
	return renewDataDirID(cfg.DataDir, func(id string) error {
		return putMark(ctx, store, domain.Mark{InstanceID: instanceID, DataDirID: id})
	})
}

func putMark(ctx context.Context, store Store, mark domain.Mark) error {
	content, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	if err := store.Put(ctx, domain.MarkKey, bytes.NewReader(content), int64(len(content))); err != nil {
		return fmt.Errorf("write %s in the store: %w", domain.MarkKey, err)
	}
	return nil
}

// storeAddress names the folder or bucket of the settings.
func storeAddress(settings config.File) string {
	if settings.Storage.Driver == config.DriverS3 {
		return fmt.Sprintf("%q %q", settings.S3.Endpoint, settings.S3.Bucket)
	}
	return fmt.Sprintf("%q", filepath.Clean(settings.FS.Root))
}

// recordStoreOwner makes the database the instance that writeMark has named. It also gives a store on disk to the user
// of the service, because the command that has written to it may run under sudo.
func recordStoreOwner(ctx context.Context, queries *sqlcgen.Queries, cfg Config, instanceID ids.ID) error {
	owner := sqlcgen.SetStoreOwnerParams{InstanceID: instanceID, MarkedStore: storeAddress(cfg.File)}
	if err := queries.SetStoreOwner(ctx, owner); err != nil {
		return err
	}
	if cfg.File.Storage.Driver != config.DriverFS {
		return nil
	}
	return supervise.HandOver(cfg.File.FS.Root, cfg.DataDir)
}
