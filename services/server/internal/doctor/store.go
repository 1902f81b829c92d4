package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/platform/config"
)

const probe = "written by bothy doctor"

// checkStore gets no host if the database cannot be read.
func checkStore(ctx context.Context, cfg config.Config, host files.Host, p part) {
	var readable bool
	if cfg.File.Storage.Driver == config.DriverS3 {
		readable = checkBucket(ctx, cfg.File, p)
	} else {
		readable = checkFolder(cfg, p)
	}
	if readable && host != nil {
		checkContent(ctx, host, p)
	}
}

func checkFolder(cfg config.Config, p part) (readable bool) {
	root := cfg.File.FS.Root
	if err := probeFolder(root); err != nil {
		p.fail(err.Error(), "Make file.fs.root a folder that the user of the server may write to.")
		return false
	}
	// Root may write anywhere, so under sudo the probe says nothing about the server's user.
	if user := owner(cfg.DataDir); user > 0 && owner(root) == 0 {
		p.warn(root+" belongs to root, and data_dir does not", fmt.Sprintf("If uploads fail, run: sudo chown -R %d %q",
			user, root))
		return true
	}
	p.okf("%s is writable", root)
	return true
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
