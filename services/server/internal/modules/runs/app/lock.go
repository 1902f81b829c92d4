package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// lockRow locks only the row of a run. That is enough for a change that touches no
// message, or only messages of a thread that the caller has locked.
func (s *Service) lockRow(ctx context.Context, id ids.ID) (*run, error) {
	row, err := s.queries.LockRun(ctx, id)
	if err != nil {
		return nil, errs.OrMissing(err)
	}
	followups, err := s.queries.Followups(ctx, id)
	return &run{Run: row, followups: followups}, err
}

// lockAll locks everything that a change of a run can touch, in the lock order: its two threads, then in one statement
// the files of its messages and those that it or the run after it may await, then its row. It returns the run as it is
// under them.
func (s *Service) lockAll(ctx context.Context, unlocked *run) (*run, error) {
	r, err := s.lockThreadsOf(ctx, unlocked.ID, unlocked.TriggerThreadID, unlocked.ThreadID)
	if err != nil {
		return nil, err
	}
	if r.unreadyOfNext, err = s.unreadyMessagesOfNext(ctx, r); err != nil {
		return nil, err
	}
	if err := s.Attachments.Lock(ctx, slices.Concat(
		messageIDs(r.followups), []ids.ID{r.TriggeringMessageID}, messagesOf(r.AwaitedFiles), r.unreadyOfNext,
	)); err != nil {
		return nil, err
	}
	r.Run, err = s.queries.LockRun(ctx, r.ID)
	return r, errs.OrMissing(err)
}

// lockThreadsOf reads a run under the locks of its threads. These keep its state and its follow-ups as they are.
func (s *Service) lockThreadsOf(ctx context.Context, id, triggerThreadID, threadID ids.ID) (*run, error) {
	threads, err := s.ThreadLocker.Lock(ctx, triggerThreadID, threadID)
	if err != nil {
		return nil, err
	}
	r := &run{thread: threads[threadID]}
	return r, errs.OrMissing(s.DB.Together(ctx,
		func(ctx context.Context) (err error) { r.Run, err = s.queries.Run(ctx, id); return err },
		func(ctx context.Context) (err error) { r.followups, err = s.queries.Followups(ctx, id); return err },
	))
}

// withLock runs fn on a locked run, in the unit of work of ctx or a new one.
func (s *Service) withLock(ctx context.Context, id ids.ID, fn func(context.Context, *run) error) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.get(ctx, id)
		if err != nil {
			return err
		}
		if r, err = s.lockAll(ctx, r); err != nil {
			return err
		}
		return fn(ctx, r)
	})
}

// changeAs is withLock for a request whose caller needs an action, and returns the run as fn leaves it.
// The action is checked before the locks, so that nobody without it can block a thread, and again under them.
func (s *Service) changeAs(
	ctx context.Context,
	action authorize.Action,
	id ids.ID,
	fn func(context.Context, *run) error,
) (answer api.Run, err error) {
	unlocked, err := s.get(ctx, id)
	if err != nil {
		return answer, err
	}
	if err := s.Authorizer.Require(ctx, action, unlocked.resource()); err != nil {
		return answer, err
	}
	err = s.DB.Run(ctx, func(ctx context.Context) error {
		r, err := s.lockAll(ctx, unlocked)
		if err != nil {
			return err
		}
		if err := s.Authorizer.Require(ctx, action, r.resource()); err != nil {
			return err
		}
		if err := fn(ctx, r); err != nil {
			return err
		}
		answer, err = s.fullView(ctx, r)
		return err
	})
	return answer, err
}
