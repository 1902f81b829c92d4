package instance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"example.com/bothy/services/server/internal/platform/config"
)

const (
	diskInterval = time.Minute
	diskReminder = time.Hour
	// uploadCopies is how often a file is on disk during its check.
	uploadCopies = 3
)

// Disk is the file system of a folder that Bothy writes to.
type Disk struct {
	// Key is the setting that names the folder.
	Key, Path string
	Free      int64
	// Low means that the largest upload would no longer leave file.fs.min_free_bytes.
	Low bool
}

// FreeText is Free for people.
func (d Disk) FreeText() string { return humanize.IBytes(uint64(max(d.Free, 0))) }

// Disks measures the folders of an instance. It creates none of them.
func Disks(cfg config.Config) ([]Disk, error) {
	disks := []Disk{{Key: "data_dir", Path: cfg.DataDir}}
	if cfg.File.Storage.Driver == config.DriverFS {
		disks = append(disks, Disk{Key: "file.fs.root", Path: cfg.File.FS.Root})
	}
	for i, disk := range disks {
		free, err := freeBytes(disk.Path)
		if err != nil {
			return nil, fmt.Errorf("measure the disk of %s: %w", disk.Key, err)
		}
		disks[i].Free, disks[i].Low = free, free-uploadCopies*cfg.File.MaxUploadBytes < cfg.File.FS.MinFreeBytes
	}
	return disks, nil
}

func freeBytes(path string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(path, &disk)
	if errors.Is(err, fs.ErrNotExist) {
		return freeBytes(filepath.Dir(path))
	}
	//nolint:gosec,unconvert // No disk is that large, and the types differ between systems.
	return int64(disk.Bavail) * int64(disk.Bsize), err
}

// watchDisks warns when a disk becomes low, and then hourly, until ctx ends.
func watchDisks(ctx context.Context, cfg config.Config, logger *slog.Logger, meter metric.Meter) error {
	gauge, err := meter.Int64Gauge(
		"bothy.disk.free",
		metric.WithUnit("By"),
		metric.WithDescription("Free space on the disk of a folder."),
	)
	if err != nil {
		return err
	}
	warned := map[string]time.Time{}
	for {
		disks, err := Disks(cfg)
		if err != nil {
			logger.WarnContext(ctx, "free space is unknown", "error", err)
		}
		for _, disk := range disks {
			gauge.Record(ctx, disk.Free, metric.WithAttributes(attribute.String("folder", disk.Key)))
			if !disk.Low {
				delete(warned, disk.Key)
			} else if time.Since(warned[disk.Key]) >= diskReminder {
				warned[disk.Key] = time.Now()
				logger.WarnContext(ctx, "the disk is filling up: free space before uploads are refused",
					"folder", disk.Key, "path", disk.Path, "free", disk.FreeText())
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(diskInterval):
		}
	}
}
