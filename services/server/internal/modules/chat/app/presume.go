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
	// rememberedThreads bounds the memory. A thread that is forgotten costs one round trip.
	rememberedThreads = 4096
	// matchesToTrust is how often in a row the memory must prove right after it
	// was wrong. Processes that write to the same threads thereby stop presuming.
	matchesToTrust = 256
)

// Presume implements chat.Threads.
func (s *Service) Presume(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	threads := s.memory.recall(threadIDs)
	if threads == nil {
		return nil, chat.ErrNotRemembered
	}
	var p sqlcgen.ExpectThreadsParams
	for id, t := range threads {
		s.heldBy(ctx).threads[id] = t
		p.IDs, p.Versions = append(p.IDs, id), append(p.Versions, t.Version)
		p.LastSeqs, p.AgentIDs = append(p.LastSeqs, t.LastSeq), append(p.AgentIDs, t.LastAgentID)
	}
	return threads, s.deferred.ExpectThreads(ctx, p)
}

// ForgetThreads empties the memory of threads. After the database has gone back
// in time, a thread can reach a remembered version and length with other content.
func (s *Service) ForgetThreads() {
	s.memory.mu.Lock()
	defer s.memory.mu.Unlock()
	s.memory.threads.Purge()
}

// threadMemory holds threads as this process last committed them.
type threadMemory struct {
	mu      sync.Mutex
	threads *simplelru.LRU[ids.ID, chat.Thread]
	// doubt is the number of matches that are still needed.
	doubt int
}

func newThreadMemory() *threadMemory {
	threads, _ := simplelru.NewLRU[ids.ID, chat.Thread](rememberedThreads, nil) // fails only for a size below 1
	return &threadMemory{threads: threads}
}

func (m *threadMemory) keep(threads map[ids.ID]*chat.Thread) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, t := range threads {
		m.threads.Add(id, *t)
	}
}

// recall returns copies of all those threads, or nil.
func (m *threadMemory) recall(threadIDs []ids.ID) map[ids.ID]*chat.Thread {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.doubt > 0 {
		return nil
	}
	threads := make(map[ids.ID]*chat.Thread, len(threadIDs))
	for _, id := range threadIDs {
		t, known := m.threads.Get(id)
		if !known {
			return nil
		}
		threads[id] = &t
	}
	return threads
}

// checkOut forgets a thread that was just locked, until its unit commits. It
// learns from it whether presuming would have worked.
func (m *threadMemory) checkOut(actual *chat.Thread) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t, known := m.threads.Peek(actual.ID)
	m.threads.Remove(actual.ID)
	switch {
	case !known:
	case t.Version == actual.Version && t.LastSeq == actual.LastSeq && t.LastAgentID == actual.LastAgentID:
		m.doubt = max(m.doubt-1, 0)
	default:
		m.doubt = matchesToTrust
	}
}
