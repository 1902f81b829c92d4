package fs

import (
	"os"

	"golang.org/x/sync/errgroup"
)

// flushBytes is how much is written before the disk is asked to catch up.
const flushBytes = 32 << 20

// flusher writes to a file and syncs it in the background. The system would
// keep a large file in memory, and the disk would only start when all is hashed.
type flusher struct {
	file     *os.File
	unsynced int
	// syncing runs one sync at a time and keeps its error, which the system reports only once.
	syncing errgroup.Group
}

func newFlusher(file *os.File) *flusher {
	f := &flusher{file: file}
	f.syncing.SetLimit(1)
	return f
}

func (f *flusher) Write(p []byte) (int, error) {
	if f.unsynced >= flushBytes && f.syncing.TryGo(f.file.Sync) {
		f.unsynced = 0
	}
	f.unsynced += len(p)
	return f.file.Write(p)
}
