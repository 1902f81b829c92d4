package app

import (
	"crypto/sha256"
	"errors"
	"io"
	"math"
	"os"
	"sync"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// spool is a temporary file without a name, so that not even a crash leaves it
// behind. It lies in the data folder, because /tmp is often memory.
type spool struct {
	*os.File
	size   int64
	sha256 []byte
}

func (s *Service) newSpool() (*spool, error) {
	if err := supervise.MakeDataDir(s.Config.DataDir); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(s.Config.DataDir, "spool-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spool{File: file}, nil
}

// seal sets size and sha256 once everything is written.
func (s *spool) seal() (err error) {
	digest := sha256.New()
	s.size, err = io.Copy(digest, io.NewSectionReader(s, 0, math.MaxInt64))
	s.sha256 = digest.Sum(nil)
	return err
}

// content reads a sealed spool from its start.
func (s *spool) content() io.Reader { return io.NewSectionReader(s, 0, s.size) }

// discard frees the space. Nothing that matters can be lost.
func (s *spool) discard() { _ = s.Close() }

// receivers counts each principal's single-request uploads against
// file.upload_max_open_sessions. It is in memory, so that those which a crash
// or an outage has cut off stop counting at once.
type receivers struct {
	mu    sync.Mutex
	count map[ids.ID]int
}

func (r *receivers) enter(principalID ids.ID, limit int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count[principalID] >= limit {
		return false
	}
	r.count[principalID]++
	return true
}

func (r *receivers) leave(principalID ids.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.count[principalID]--; r.count[principalID] == 0 {
		delete(r.count, principalID)
	}
}
