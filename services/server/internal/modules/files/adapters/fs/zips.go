package fs

import (
	"context"
	"errors"
	"os"
	"path"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// ListZips implements app.Store. It goes by folders, so it also finds what a crash has left of a zip.
func (s *Store) ListZips(context.Context) (found []ids.ID, err error) {
	entries, err := os.ReadDir(s.path(domain.ZipsFolder))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		key := path.Join(domain.ZipsFolder, entry.Name(), path.Base(domain.ZipKey(ids.None)))
		if id := domain.ZipOf(key); id != ids.None {
			found = append(found, id)
		}
	}
	return found, err
}

// DeleteZip implements app.Store.
func (s *Store) DeleteZip(_ context.Context, id ids.ID) error {
	return os.RemoveAll(s.path(domain.ZipPrefix(id)))
}
