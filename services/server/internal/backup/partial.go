package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// partialMark is in the name of an archive until it is whole.
const partialMark = ".bothy-partial-"

// WriteNew makes a file that only its owner can read, and that appears once it is whole. It replaces none.
func WriteNew(path string, write func(io.Writer) error) error {
	refuseExisting := func() error {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%w: %s; name a new file", os.ErrExist, path)
		}
		return nil
	}
	if err := refuseExisting(); err != nil {
		return err
	}
	return writeAtomically(path, func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		return refuseExisting() // Writing can take hours.
	})
}

// writeAtomically gives path to what write has written, once that is whole and on disk.
//
// Until then it is a hidden file on which this process holds a lock. A hidden file without a lock is what a killed
// backup has left. It holds messages and files that nobody would think of deleting, so the next backup does that.
func writeAtomically(path string, write func(io.Writer) error) (err error) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	removeAbandoned(dir.Name())

	partial, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+partialMark)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, partial.Close()) }()
	// Where the file system has no locks, removeAbandoned gets none either and removes nothing.
	_ = syscall.Flock(int(partial.Fd()), syscall.LOCK_EX)
	if err = write(partial); err == nil {
		err = partial.Sync()
	}
	if err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return dir.Sync()
}

// removeAbandoned ignores errors, since the file of another user must not prevent this backup.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || !strings.HasPrefix(name, ".") || !strings.Contains(name, partialMark) {
			continue
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0) //nolint:gosec // The operator's folder.
		if err != nil {
			continue
		}
		// An empty file may be that of a backup that is about to lock it.
		info, err := file.Stat()
		if err == nil && info.Size() > 0 && syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			_ = os.Remove(file.Name())
		}
		_ = file.Close()
	}
}
