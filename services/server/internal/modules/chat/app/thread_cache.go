package app

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

const (
	// cachedThreads bounds the cache. A miss costs one round trip.
	cachedThreads = 4096
	// matchesAfterStale is how often in a row the cache must prove right before it is used again after it was wrong.
	matchesAfterStale = 256
)

// LockCached implements chat.ThreadLocker.
func (s *Service) LockCached(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	threads := s.threadCache.get(threadIDs)
	if threads == nil {
		return nil, chat.ErrNotCached
	}
	locks := s.locksOf(ctx)
	var p sqlcgen.LockThreadsIfUnchangedParams
	for id, t := range threads {
		locks.threads[id] = t
		p.IDs = append(p.IDs, id)
		p.Versions = append(p.Versions, t.Version)
		p.LastSeqs = append(p.LastSeqs, t.LastSeq)
		p.AgentIDs = append(p.AgentIDs, t.LastAgentID)
	}
	return threads, s.deferred.LockThreadsIfUnchanged(ctx, p)
}

// ForgetThreads empties the cache of threads. After the database has gone back
// in time, a thread can reach a cached version and length with other content.
func (s *Service) ForgetThreads() {
	s.threadCache.mu.Lock()
	defer s.threadCache.mu.Unlock()
	s.threadCache.threads.Purge()
}

// threadCache holds threads as this process last committed them, so that a send
// need not read its thread before it writes.
//
// Nothing invalidates an entry. Whoever uses one has the database compare it
// with the row, under the row's lock, by version, last_seq and last_agent_id.
// So every write to a thread must change one of these three columns.
//
// A stale entry costs a failed attempt, and usually means that another process
// writes to the same threads. The cache therefore pauses after one, and goes on
// comparing its entries with the rows that are locked in the ordinary way.
type threadCache struct {
	mu      sync.Mutex
	threads *simplelru.LRU[ids.ID, chat.Thread]
	// matchesNeeded is above zero while the cache is paused.
	matchesNeeded int
}

func newThreadCache() *threadCache {
	threads, _ := simplelru.NewLRU[ids.ID, chat.Thread](cachedThreads, nil) // fails only for a size below 1
	return &threadCache{threads: threads}
}

// put takes the threads of a unit that has committed.
func (c *threadCache) put(threads map[ids.ID]*chat.Thread) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, t := range threads {
		c.threads.Add(id, *t)
	}
}

// get returns copies of all those threads, or nil.
func (c *threadCache) get(threadIDs []ids.ID) map[ids.ID]*chat.Thread {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.matchesNeeded > 0 {
		return nil
	}
	threads := make(map[ids.ID]*chat.Thread, len(threadIDs))
	for _, id := range threadIDs {
		t, cached := c.threads.Get(id)
		if !cached {
			return nil
		}
		threads[id] = &t
	}
	return threads
}

// compareAndRemove notes whether the cache was right about a row that was just
// locked. The entry is removed because the unit is about to change the thread.
func (c *threadCache) compareAndRemove(row *chat.Thread) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, cached := c.threads.Peek(row.ID)
	if !cached {
		return
	}
	c.threads.Remove(row.ID)
	if t.Version == row.Version && t.LastSeq == row.LastSeq && t.LastAgentID == row.LastAgentID {
		c.matchesNeeded = max(c.matchesNeeded-1, 0)
	} else {
		c.matchesNeeded = matchesAfterStale
	}
}
