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
	"github.com/google/renameio/v2"

	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// maxMarkBytes is far above any real mark.
const maxMarkBytes = 4 << 10

// dataDirIDFile lies in data_dir beside the private database, so it stays when that is moved aside.
const dataDirIDFile = "data-dir-id"

// ReadMark returns the mark of a store, if it has one. A mark that makes no sense admits nobody.
func ReadMark(ctx context.Context, store Store) (mark domain.Mark, marked bool, err error) {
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

// OwnMark returns the mark of an instance that runs with cfg. It writes nothing, so its DataDirID is empty until
// WriteMark has run in that data_dir.
func OwnMark(cfg config.Config, instanceID ids.ID) (domain.Mark, error) {
	mark := domain.Mark{InstanceID: instanceID}
	if cfg.Database.URL != "" {
		return mark, nil
	}
	content, err := os.ReadFile(filepath.Join(cfg.DataDir, dataDirIDFile))
	if errors.Is(err, os.ErrNotExist) {
		return mark, nil
	} else if err != nil {
		return mark, err
	}
	if err := mark.DataDirID.UnmarshalText(bytes.TrimSpace(content)); err != nil {
		return mark, fmt.Errorf("%s in data_dir is damaged, and can be deleted: %w", dataDirIDFile, err)
	}
	return mark, nil
}

// WriteMark makes an instance that runs with cfg the owner of the store, whoever owned it before.
func WriteMark(ctx context.Context, store Store, cfg config.Config, instanceID ids.ID) error {
	mark, err := OwnMark(cfg, instanceID)
	if err != nil {
		return err
	}
	if cfg.Database.URL == "" && mark.DataDirID == ids.None {
		if mark.DataDirID, err = newDataDirID(cfg.DataDir); err != nil {
			return err
		}
	}
	content, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	if err := store.Put(ctx, domain.MarkKey, bytes.NewReader(content), int64(len(content))); err != nil {
		return fmt.Errorf("write %s in the store: %w", domain.MarkKey, err)
	}
	return nil
}

func newDataDirID(dataDir string) (ids.ID, error) {
	id, path := ids.New(), filepath.Join(dataDir, dataDirIDFile)
	if err := renameio.WriteFile(path, []byte(id.String()+"\n"), 0o600, renameio.WithTempDir(dataDir)); err != nil {
		return ids.None, err
	}
	return id, supervise.HandOver(path, dataDir)
}

// HandOverStore gives a store on disk to the user of the service, after a command under sudo has written to it.
func HandOverStore(cfg config.Config) error {
	if cfg.File.Storage.Driver != config.DriverFS {
		return nil
	}
	return supervise.HandOver(cfg.File.FS.Root, cfg.DataDir)
}
