package app

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
)

// roomCheckBytes is how much of a zip is written between two looks at the free space.
const roomCheckBytes = 8 << 20

// KeepZip implements files.Exports. A store has to know the size beforehand, so the zip first goes to a spool.
func (s *Service) KeepZip(ctx context.Context, id ids.ID, write func(io.Writer) error) (int64, error) {
	explain := func(err error) error { return s.storeFailure(ctx, ids.None, err) }
	if err := s.requireStore(ctx); err != nil {
		return 0, explain(err)
	}
	spool, err := s.newSpool()
	if err != nil {
		return 0, explain(err)
	}
	defer spool.discard()
	if err := write(&zipWriter{spool: spool, reserve: s.settings.FS.MinFreeBytes, explain: explain}); err != nil {
		return 0, err
	}
	if s.FreeBytes != nil {
		if free, err := s.FreeBytes(); err != nil {
			return 0, explain(err)
		} else if free-spool.size < s.settings.FS.MinFreeBytes {
			return 0, explain(domain.ErrStoreFull)
		}
	}
	if err := s.Store.Put(ctx, domain.ZipKey(id), spool.content(), spool.size); err != nil {
		return 0, explain(err)
	}
	return spool.size, nil
}

// zipWriter fills a spool, and leaves the reserve of its disk free. The database may lie on that disk too.
type zipWriter struct {
	spool     *spool
	reserve   int64
	checkedTo int64
	explain   func(error) error
}

func (w *zipWriter) Write(p []byte) (int, error) {
	if w.spool.size >= w.checkedTo {
		var disk syscall.Statfs_t
		if err := syscall.Fstatfs(int(w.spool.Fd()), &disk); err != nil {
			return 0, w.explain(err)
		}
		//nolint:gosec,unconvert // No disk is that large, and the types differ between systems.
		if int64(disk.Bavail)*int64(disk.Bsize)-roomCheckBytes < w.reserve {
			return 0, w.explain(domain.ErrStoreFull)
		}
		w.checkedTo = w.spool.size + roomCheckBytes
	}
	n, err := w.spool.Write(p)
	if w.spool.size += int64(n); err != nil {
		return n, w.explain(err)
	}
	return n, nil
}

// OpenZip implements files.Exports.
func (s *Service) OpenZip(ctx context.Context, id ids.ID, size int64) (io.ReadSeekCloser, error) {
	explain := func(err error) error { return s.storeFailure(ctx, ids.None, err) }
	content, err := s.Store.Open(ctx, domain.ZipKey(id))
	if errors.Is(err, os.ErrNotExist) {
		// A disk that is not mounted will be back, with the zip.
		if err = s.requireStore(ctx); err == nil {
			return nil, errFileLost()
		}
	}
	if err != nil {
		return nil, explain(err)
	}
	found, err := sizeOf(content)
	if err == nil && found == size {
		return storeReader{content, explain}, nil
	}
	_ = content.Close() // Nothing was read.
	if err != nil {
		return nil, explain(err)
	}
	return nil, errFileLost()
}

// PurgeZips implements files.Exports. No backup holds a zip, so one that is running is no reason to wait.
func (s *Service) PurgeZips(ctx context.Context, wanted func(context.Context) ([]ids.ID, error)) error {
	stored, err := s.Store.ListZips(ctx)
	if err != nil || len(stored) == 0 {
		return err
	}
	keep, err := wanted(ctx)
	if err != nil {
		return err
	}
	if err := s.claimStore(ctx); errors.Is(err, errPaused) {
		return nil
	} else if err != nil {
		return err
	}
	for _, id := range stored {
		if !slices.Contains(keep, id) {
			err = errors.Join(err, s.Store.DeleteZip(ctx, id))
		}
	}
	return err
}
