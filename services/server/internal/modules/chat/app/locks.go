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

// unitLocks are the threads that one unit of work has locked or created.
type unitLocks struct {
	threads map[ids.ID]*chat.Thread
	// advanced are those whose last_seq is still to be written.
	advanced []*chat.Thread
}

func (s *Service) locksOf(ctx context.Context) *unitLocks {
	locks := txn.Local[unitLocks](ctx)
	if locks.threads == nil {
		locks.threads = map[ids.ID]*chat.Thread{}
		txn.AfterCommit(ctx, func(context.Context) { s.threadCache.put(locks.threads) })
	}
	return locks
}

// Lock implements chat.ThreadLocker.
func (s *Service) Lock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	locked, err := s.lock(ctx, threadIDs, s.queries.LockThreads)
	if err != nil {
		return nil, err
	}
	for _, id := range threadIDs {
		if locked[id] == nil {
			return nil, errs.Missing()
		}
		// A move raises the permission version, so a request that meets a moved thread is pinned to an old one.
		if channelID, cached := s.threadChannels.Peek(ctx, id); cached && channelID != locked[id].ChannelID {
			if _, err := s.Permissions.Pin(ctx); err != nil {
				return nil, err
			}
		}
	}
	return locked, nil
}

// TryLock implements chat.ThreadLocker.
func (s *Service) TryLock(ctx context.Context, threadIDs ...ids.ID) (map[ids.ID]*chat.Thread, error) {
	return s.lock(ctx, threadIDs, s.queries.TryLockThreads)
}

// AuthorizeAndLock implements chat.ThreadLocker.
func (s *Service) AuthorizeAndLock(
	ctx context.Context, action authorize.Action, resource authorize.Resource, others ...ids.ID,
) (*chat.Thread, error) {
	if err := s.Authorizer.Require(ctx, action, resource); err != nil {
		return nil, err
	}
	locked, err := s.Lock(ctx, append([]ids.ID{resource.ThreadID}, others...)...)
	if err != nil {
		return nil, err
	}
	if err := s.Authorizer.Require(ctx, action, resource); err != nil {
		return nil, err
	}
	return locked[resource.ThreadID], nil
}

// lock runs query for the threads that the unit has not locked yet, and returns all of threadIDs that it then has.
func (s *Service) lock(
	ctx context.Context, threadIDs []ids.ID, query func(context.Context, []ids.ID) ([]sqlcgen.Thread, error),
) (map[ids.ID]*chat.Thread, error) {
	locks := s.locksOf(ctx)
	missing := slices.DeleteFunc(ids.Set(threadIDs), func(id ids.ID) bool { return locks.threads[id] != nil })
	if len(missing) > 0 {
		rows, err := query(ctx, missing)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			locks.threads[row.ID] = new(threadView(row))
			s.threadCache.compareAndRemove(locks.threads[row.ID])
		}
	}
	locked := make(map[ids.ID]*chat.Thread, len(threadIDs))
	for _, id := range threadIDs {
		if thread := locks.threads[id]; thread != nil {
			locked[id] = thread
		}
	}
	return locked, nil
}

// NextSeq implements chat.ThreadLocker.
func (s *Service) NextSeq(ctx context.Context, thread *chat.Thread) int64 {
	locks := s.locksOf(ctx)
	if len(locks.advanced) == 0 {
		txn.BeforeCommit(ctx, s.writeLastSeqs)
	}
	if !slices.Contains(locks.advanced, thread) {
		locks.advanced = append(locks.advanced, thread)
	}
	thread.LastSeq++
	thread.LastMessageAt = s.Clock.Now()
	return thread.LastSeq
}

// writeLastSeqs stores what NextSeq has counted in all threads of the unit, in one deferred statement.
func (s *Service) writeLastSeqs(ctx context.Context) error {
	var p sqlcgen.AdvanceThreadsParams
	for _, t := range s.locksOf(ctx).advanced {
		p.IDs = append(p.IDs, t.ID)
		p.LastSeqs = append(p.LastSeqs, t.LastSeq)
		p.Times = append(p.Times, t.LastMessageAt)
	}
	return s.deferred.AdvanceThreads(ctx, p)
}
