package supervise

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// HandOver gives what root has written at path, or below it, to the user of the service, who owns path or the
// data folder and could not read it otherwise.
func HandOver(path, dataDir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	path, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	account, err := AccountFor("root", path, dataDir)
	if err != nil {
		return err
	}
	return filepath.WalkDir(path, func(entry string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = account.Give(entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // A running server has deleted it meanwhile.
		}
		return err
	})
}
