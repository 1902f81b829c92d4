package app

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// dataDirIDFile lies in data_dir beside the private database, so it stays when that is moved aside.
const dataDirIDFile = "data-dir-id"

// dataDirID derives the id of a data_dir from the random content of idFile, the file's inode and the path of the
// folder. A copy keeps the content but not the other two, whereas a restart or a new container keeps all three.
func dataDirID(dataDir, idFile string) (string, error) {
	content, err := os.ReadFile(idFile) //nolint:gosec // The path comes from the configuration.
	if err != nil {
		return "", err
	}
	var status syscall.Stat_t
	if err := syscall.Stat(idFile, &status); err != nil {
		return "", fmt.Errorf("stat %s: %w", idFile, err)
	}
	path, err := realPath(dataDir)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %d %q", content, status.Ino, path))), err
}

// renewDataDirID gives a data_dir a new id, unless publish fails for it.
func renewDataDirID(dataDir string, publish func(id string) error) (err error) {
	path := filepath.Join(dataDir, dataDirIDFile)
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dataDir), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	if _, err := fmt.Fprintln(pending, ids.New()); err != nil {
		return err
	}
	id, err := dataDirID(dataDir, pending.Name())
	if err != nil {
		return err
	}
	if err := supervise.HandOver(pending.Name(), dataDir); err != nil {
		return err
	}
	if err := publish(id); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// storeInDataDir reports whether the store is a folder inside data_dir, which a copy of data_dir does not share.
func storeInDataDir(cfg Config) bool {
	if cfg.File.Storage.Driver != config.DriverFS {
		return false
	}
	dataDir, dataDirErr := realPath(cfg.DataDir)
	root, rootErr := realPath(cfg.File.FS.Root)
	relative, err := filepath.Rel(dataDir, root)
	return errors.Join(dataDirErr, rootErr, err) == nil && filepath.IsLocal(relative)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
