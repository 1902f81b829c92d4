package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

// held is what one unit of work has locked.
type held struct {
	threads map[ids.ID]*chat.Thread
	// advanced are those whose last_seq is still to be written.
	advanced []*chat.Thread
	// firstCounted is the new thread whose row already counts its first message.
	firstCounted ids.ID
}

func (s *Service) heldBy(ctx context.Context) *held {
	h := txn.Local[held](ctx)
	if h.threads == nil {
		h.threads = map[ids.ID]*chat.Thread{}
		txn.AfterCommit(ctx, func(context.Context) { s.memory.keep(h.threads) })
	}
	return h
}

// Lock implements chat.Threads.
func (s *Service) Lock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	locked, err := s.lock(ctx, threadIDs, s.queries.LockThreads)
	if err != nil {
		return nil, err
	}
	for _, id := range threadIDs {
		if locked[id] == nil {
			return nil, errs.Missing()
		}
		// The thread has moved since the request began, so what it knows of rights is old.
		if known, ok := s.threadChannels.Peek(ctx, id); ok && known != locked[id].ChannelID {
			if _, err := s.Permissions.Pin(ctx); err != nil {
				return nil, err
			}
		}
	}
	return locked, nil
}

// TryLock implements chat.Threads.
func (s *Service) TryLock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	return s.lock(ctx, threadIDs, s.queries.TryLockThreads)
}

// LockFor implements chat.Threads.
func (s *Service) LockFor(
	ctx context.Context,
	action authorize.Action,
	resource authorize.Resource,
	also ...ids.ID,
) (*chat.Thread, error) {
	if err := s.Authorizer.Require(ctx, action, resource); err != nil {
		return nil, err
	}
	locked, err := s.Lock(ctx, append([]ids.ID{resource.ThreadID}, also...)...)
	if err != nil {
		return nil, err
	}
	return locked[resource.ThreadID], s.Authorizer.Require(ctx, action, resource)
}

func (s *Service) lock(
	ctx context.Context,
	threadIDs []ids.ID,
	query func(context.Context, []ids.ID) ([]sqlcgen.Thread, error),
) (map[ids.ID]*chat.Thread, error) {
	h := s.heldBy(ctx)
	if wanted := slices.DeleteFunc(ids.Set(threadIDs), func(id ids.ID) bool {
		return h.threads[id] != nil
	}); len(wanted) > 0 {
		rows, err := query(ctx, wanted)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			h.threads[row.ID] = new(threadView(row))
			s.memory.checkOut(h.threads[row.ID])
		}
	}
	locked := make(map[ids.ID]*chat.Thread, len(threadIDs))
	for _, id := range threadIDs {
		if thread := h.threads[id]; thread != nil {
			locked[id] = thread
		}
	}
	return locked, nil
}

// NextSeq implements chat.Threads. All threads of the unit are written by one
// statement, which travels with the commit.
func (s *Service) NextSeq(ctx context.Context, thread *chat.Thread) int64 {
	h := s.heldBy(ctx)
	if thread.ID == h.firstCounted && thread.LastSeq == 0 {
		thread.LastSeq, thread.LastMessageAt = 1, thread.CreatedAt
		return thread.LastSeq
	}
	if len(h.advanced) == 0 {
		txn.BeforeCommit(ctx, func(ctx context.Context) error {
			var p sqlcgen.AdvanceThreadsParams
			for _, t := range h.advanced {
				p.IDs, p.LastSeqs, p.Times = append(
					p.IDs,
					t.ID,
				), append(
					p.LastSeqs,
					t.LastSeq,
				), append(
					p.Times,
					t.LastMessageAt,
				)
			}
			return s.deferred.AdvanceThreads(ctx, p)
		})
	}
	if !slices.Contains(h.advanced, thread) {
		h.advanced = append(h.advanced, thread)
	}
	thread.LastSeq++
	thread.LastMessageAt = s.Clock.Now()
	return thread.LastSeq
}
