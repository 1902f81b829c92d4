package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"example.com/bothy/services/server/internal/api"
)

const parallelParts = 4

func measureUpload(ctx context.Context, r *rig) error {
	f, err := r.writeSample(r.fileBytes)
	if err != nil {
		return err
	}
	settings := []string{
		"BOTHY_FILE__SCAN__MODE=off",
		fmt.Sprintf("BOTHY_FILE__MAX_UPLOAD_BYTES=%d", f.size),
		partSetting(),
	}
	for range r.runs {
		// A site for each run starts the peak of memory anew, and frees the disk.
		if err := r.withSite(ctx, 1, settings, func(ctx context.Context, s *site) error {
			return compareUpload(ctx, s, f)
		}); err != nil {
			return err
		}
	}
	return os.Remove(f.path)
}

func compareUpload(ctx context.Context, s *site, f sample) error {
	floor, err := copyFloor(f)
	if err != nil {
		return err
	}
	conns := make([]*conn, parallelParts)
	for i := range conns {
		if conns[i], err = s.node.dial(ctx, s.person(0).token); err != nil {
			return err
		}
	}
	before, err := s.node.memory()
	if err != nil {
		return err
	}

	began := time.Now()
	t, err := f.sendParts(ctx, conns, s.rooms[0].ID)
	if err != nil {
		return err
	}
	if err := t.complete(conns[0]); err != nil {
		return err
	}
	// Not await: the time for a file has no bound but that of the scenario.
	for file := (api.File{UploadState: api.FileUploadStatePending}); file.UploadState == api.FileUploadStatePending; {
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return err
		}
		if err := conns[0].call(http.MethodGet, "/files/"+t.fileID.String(), nil, &file); err != nil {
			return err
		}
	}
	taken := time.Since(began)

	after, err := s.node.memory()
	if err != nil {
		return err
	}
	size := float64(f.size) / mib
	s.report.add(
		figure{
			name:      number(size) + " MiB",
			unit:      "MiB/s",
			value:     size / taken.Seconds(),
			against:   "floor",
			reference: size / floor.Seconds(),
			atLeast:   0.33,
		},
		figure{name: "memory growth", unit: "MiB", value: (after.peak - before.resident) / mib, atMost: 64},
	)
	return f.checkDownload(conns[0], t.fileID)
}

// copyFloor is the least that storing f can cost on this disk: copy, SHA-256 and fsync.
func copyFloor(f sample) (taken time.Duration, err error) {
	source, err := os.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Create(f.path + ".copy")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, target.Close(), os.Remove(target.Name())) }()

	began := time.Now()
	// The limit hides the file's WriteTo, which would bring a small buffer of its own.
	if _, err := io.CopyBuffer(
		io.MultiWriter(target, sha256.New()),
		io.LimitReader(source, f.size),
		make([]byte, mib),
	); err != nil {
		return 0, err
	}
	err = target.Sync()
	return time.Since(began), err
}
