package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"example.com/bothy/services/server/internal/files/adapters/s3"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
)

const probe = "written by bothy doctor"

func checkStore(ctx context.Context, cfg config.Config, p part) {
	if cfg.File.Storage.Driver == config.DriverS3 {
		if err := probeBucket(ctx, cfg.File); err != nil {
			p.fail(err.Error(), "Check file.s3.endpoint, that the bucket exists, and that the key may get, put, list and delete in it.")
			return
		}
		p.okf("wrote, read and deleted an object in the bucket %s", cfg.File.S3.Bucket)
		return
	}
	root := cfg.File.FS.Root
	if err := probeFolder(root); err != nil {
		p.fail(err.Error(), "Make file.fs.root a folder that the user of the server may write to.")
		return
	}
	// Root may write anywhere, so under sudo the probe says nothing about the server's user.
	if user := owner(cfg.DataDir); user > 0 && owner(root) == 0 {
		p.warn(root+" belongs to root, and data_dir does not", fmt.Sprintf("If uploads fail, run: sudo chown -R %d %q", user, root))
		return
	}
	p.okf("%s is writable", root)
}

func probeBucket(ctx context.Context, settings config.File) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	store, err := s3.New(settings)
	if err != nil {
		return err
	}
	fileID := ids.New()
	key := domain.OriginalKey(fileID)
	if err := store.Put(ctx, key, strings.NewReader(probe), int64(len(probe))); err != nil {
		return fmt.Errorf("write an object: %w", err)
	}
	object, err := store.Open(ctx, key)
	if err == nil {
		defer object.Close()
		_, err = io.Copy(io.Discard, object)
	}
	return errors.Join(err, store.DeleteExcept(ctx, fileID, nil))
}

// probeFolder writes into dir, or where dir will be created. It makes no
// folder, which under sudo would be closed to the server.
func probeFolder(dir string) error {
	file, err := os.CreateTemp(dir, ".doctor-")
	if errors.Is(err, fs.ErrNotExist) {
		return probeFolder(filepath.Dir(dir))
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(probe)
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// owner is -1 for a path that cannot be seen.
func owner(path string) int {
	var info syscall.Stat_t
	if syscall.Stat(path, &info) != nil {
		return -1
	}
	return int(info.Uid)
}

func checkDisks(cfg config.Config, p part) {
	disks, err := instance.Disks(cfg)
	if err != nil {
		p.fail(err.Error(), "Make it a folder that this user may enter.")
	}
	const fix = "Free space or enlarge the disk. GET /api/v1/files?sort=size lists the largest files."
	for _, disk := range disks {
		text := fmt.Sprintf("%s free for %s", disk.FreeText(), disk.Key)
		switch {
		case disk.Free < cfg.File.FS.MinFreeBytes:
			p.fail(text+", less than file.fs.min_free_bytes", fix)
		case disk.Low:
			p.warn(text+", close to file.fs.min_free_bytes, where uploads stop", fix)
		default:
			p.okf("%s", text)
		}
	}
}
