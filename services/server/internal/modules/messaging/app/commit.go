package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
)

// commit stores a group of sends in one unit of work. Only a group of one
// thread waits for the lock of that thread.
func (s *Service) commit(group []*send, wait bool) (map[*send]outcome, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(group[0].ctx), s.Config.HTTP.RequestTimeout)
	defer cancel()
	attempt := func(learn func(context.Context) (ground, error)) (map[*send]outcome, error) {
		return txn.Result(ctx, s.DB, func(ctx context.Context) (map[*send]outcome, error) {
			g, err := learn(ctx)
			if err != nil {
				return nil, err
			}
			return g.outcomes, s.store(ctx, group, g.threads, g.outcomes)
		})
	}
	if !slices.ContainsFunc(group, (*send).mayFail) {
		outcomes, err := attempt(func(ctx context.Context) (ground, error) { return s.presume(ctx, group) })
		if err == nil || txn.Transient(err) {
			return outcomes, err
		}
	}
	return attempt(func(ctx context.Context) (ground, error) { return s.look(ctx, group, wait) })
}

// mayFail reports whether presuming would likely only add a failed attempt.
func (one *send) mayFail() bool {
	return one.refusal != nil || one.requeued || len(one.request.AttachmentFileIDs) > 0
}

// ground is what a unit has to know before it stores a group.
type ground struct {
	// threads are locked.
	threads map[ids.ID]*chat.Thread
	// outcomes has the sends that are repeats.
	outcomes map[*send]outcome
}

// presume takes the usual case for granted, so that the whole unit is one round
// trip. That fails if a thread has changed, or if a send is a repeat.
func (s *Service) presume(ctx context.Context, group []*send) (g ground, err error) {
	if g.threads, err = s.Threads.Presume(ctx, threadsOf(group)...); err != nil {
		return g, err
	}
	g.outcomes = make(map[*send]outcome, len(group))
	return g, nil
}

// look asks the database, in one round trip.
func (s *Service) look(ctx context.Context, group []*send, wait bool) (g ground, err error) {
	lock := s.Threads.TryLock
	if wait {
		lock = s.Threads.Lock
	}
	err = s.DB.Together(ctx,
		func(ctx context.Context) (err error) { g.threads, err = lock(ctx, threadsOf(group)...); return err },
		func(ctx context.Context) (err error) { g.outcomes, err = s.repeats(ctx, group); return err },
	)
	return g, err
}

func threadsOf(group []*send) []ids.ID {
	threadIDs := make([]ids.ID, len(group))
	for i, one := range group {
		threadIDs[i] = one.threadID
	}
	return threadIDs
}
