package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

const partsFolder = "uploads"

func partsPrefix(upload domain.Upload) string { return partsFolder + "/" + upload.FileID.String() }

// partKey holds the digest, so that a racing write of other bytes cannot replace a confirmed part.
func partKey(upload domain.Upload, part domain.Part) string {
	return fmt.Sprintf("%s/%d-%x", partsPrefix(upload), part.Number, part.SHA256)
}

// BeginParts implements app.Store. Parts are plain objects here and need no id.
func (*Store) BeginParts(context.Context, ids.ID) (string, error) { return "", nil }

// PutPart implements app.Store.
func (s *Store) PutPart(ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader) (string, error) {
	return "", s.Put(ctx, partKey(upload, part), body, part.Size)
}

// DiscardParts implements app.Store.
func (s *Store) DiscardParts(_ context.Context, upload domain.Upload) error {
	return os.RemoveAll(s.path(partsPrefix(upload)))
}

// Join implements app.Store. It reads every byte once.
func (s *Store) Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	key := domain.OriginalKey(upload.FileID)
	if err := s.send(ctx, key, w); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	var size int64
	for _, part := range parts {
		info, err := os.Stat(s.path(partKey(upload, part)))
		if errors.Is(err, os.ErrNotExist) {
			return s.lostFrom(partsFolder)
		} else if err != nil {
			return err
		}
		size += info.Size()
	}
	switch len(parts) {
	case 0:
		return s.lostFrom(domain.ObjectsFolder)
	case 1:
		// The bytes go first, so that whoever reads them need not wait for the disk.
		if err := s.send(ctx, partKey(upload, parts[0]), w); err != nil {
			return err
		}
		return s.rename(partKey(upload, parts[0]), key)
	}
	// The pipe lets w and the disk work at the same time.
	joined, joining := io.Pipe()
	var sending sync.WaitGroup
	sending.Go(func() {
		var err error
		for i := 0; i < len(parts) && err == nil; i++ {
			err = s.send(ctx, partKey(upload, parts[i]), io.MultiWriter(joining, w))
		}
		joining.CloseWithError(err)
	})
	err := s.Put(ctx, key, joined, size)
	joined.CloseWithError(err)
	sending.Wait()
	return err
}

// lostFrom is the error for bytes that are missing from a folder. Without even
// the folder, the disk is probably not mounted, and they will be back.
func (s *Store) lostFrom(folder string) error {
	_, err := os.Stat(s.path(folder))
	return cmp.Or(err, domain.ErrPartsLost)
}

func (s *Store) send(ctx context.Context, key string, w io.Writer) error {
	object, err := s.Open(ctx, key)
	if err != nil {
		return err
	}
	defer object.Close()
	_, err = copyUntil(ctx, w, object)
	return err
}

// rename spares the only part of a small file a second write.
func (s *Store) rename(from, to string) error {
	dir := filepath.Dir(s.path(to))
	if err := makeDir(dir); err != nil {
		return err
	}
	if err := os.Rename(s.path(from), s.path(to)); err != nil {
		return err
	}
	return syncDir(dir)
}
