package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

// Threads lists the threads of a channel, newest first.
func (s *Service) Threads(
	ctx context.Context,
	channelID ids.ID,
	filter api.ListThreadsParams,
) (list api.ThreadList, err error) {
	if err := s.Authorizer.Require(ctx, authorize.ThreadRead, authorize.Channel(channelID)); err != nil {
		return list, err
	}
	p := page.Request{Cursor: filter.Cursor, Limit: filter.Limit}
	var rows []sqlcgen.Thread
	if filter.TagID == ids.None {
		rows, err = s.replanned.Threads(ctx, sqlcgen.ThreadsParams{
			ChannelID: channelID, State: string(filter.State), Cursor: p.Cursor, Fetch: p.Fetch(),
		})
	} else {
		rows, err = s.replanned.ThreadsWithTag(ctx, sqlcgen.ThreadsWithTagParams{
			TagID: filter.TagID, ChannelID: channelID, State: string(filter.State), Cursor: p.Cursor, Fetch: p.Fetch(),
		})
	}
	list.Items, list.NextCursor = page.Cut(p, rows, func(row sqlcgen.Thread) (api.Thread, ids.ID) {
		return threadView(row).Thread, row.ID
	})
	return list, err
}

// GetThread returns a thread that the caller can read.
func (s *Service) GetThread(ctx context.Context, id ids.ID) (api.Thread, error) {
	thread, err := s.Thread(ctx, id)
	if err != nil {
		return api.Thread{}, err
	}
	if err := s.Authorizer.Require(ctx, authorize.ThreadRead, authorize.Channel(thread.ChannelID)); err != nil {
		return api.Thread{}, err
	}
	return thread.Thread, nil
}

// changeThread runs change on a locked thread of kind thread. It locks the others with it, in the lock order.
func (s *Service) changeThread(
	ctx context.Context,
	action authorize.Action,
	id ids.ID,
	ifMatch string,
	change func(context.Context, *chat.Thread) error,
	others ...ids.ID,
) (api.Thread, error) {
	return txn.Result(ctx, s.DB, func(ctx context.Context) (none api.Thread, err error) {
		unlocked, err := s.Thread(ctx, id)
		if err != nil {
			return none, err
		}
		thread, err := s.AuthorizeAndLock(ctx, action, authorize.Thread(id).OwnedBy(unlocked.CreatedBy), others...)
		if err != nil {
			return none, err
		}
		if thread.Kind == api.ThreadKindMain {
			return none, errs.New(errs.InvalidStateTransition,
				"The main thread of a channel cannot be changed, closed or moved.")
		}
		if err := input.IfMatch(ifMatch, thread.Version); err != nil {
			return none, err
		}
		if err := change(ctx, thread); err != nil {
			return none, err
		}
		return s.HideUnreadableTitle(ctx, thread.Thread)
	})
}

// UpdateThread changes the title or the tags of a thread.
func (s *Service) UpdateThread(
	ctx context.Context, id ids.ID, ifMatch string, request api.ThreadUpdate,
) (api.Thread, error) {
	update := func(ctx context.Context, thread *chat.Thread) error {
		before := thread.Thread
		if request.Title != nil {
			thread.TitleSource = api.TitleSourceUser
			if err := s.noteTitle(ctx, thread, *request.Title); err != nil {
				return err
			}
		}
		if err := input.PatchLabel("/title", &thread.Title, request.Title); err != nil {
			return err
		}
		if request.TagIDs != nil {
			channel, err := s.Channel(ctx, thread.ChannelID)
			if err != nil {
				return err
			}
			if thread.TagIDs, err = s.lockTags(ctx, channel, request.TagIDs); err != nil {
				return err
			}
		}
		if err := s.save(ctx, api.EventTypeThreadUpdated, thread); err != nil {
			return err
		}
		// A derived title leaves the events with the message that it quotes.
		if before.TitleSource == api.TitleSourceDerived || !replaced(before.Title, thread.Title) {
			return nil
		}
		return s.Events.Redact(ctx, eventlog.Redaction{
			Kind: "thread", ID: id, Payload: api.ThreadPayload{Thread: thread.Thread},
		})
	}
	return s.changeThread(ctx, authorize.ThreadUpdate, id, ifMatch, update)
}

// SetThreadState closes or reopens a thread. One in that state stays as it is.
func (s *Service) SetThreadState(
	ctx context.Context, id ids.ID, ifMatch string, state api.ThreadState,
) (api.Thread, error) {
	setState := func(ctx context.Context, thread *chat.Thread) error {
		switch state {
		case thread.State:
			return nil
		case api.ThreadStateOpen:
			return s.Reopen(ctx, thread)
		default:
			thread.State = state
			return s.save(ctx, api.EventTypeThreadClosed, thread)
		}
	}
	return s.changeThread(ctx, authorize.ThreadClose, id, ifMatch, setState)
}

// MoveThread puts a thread into another channel.
func (s *Service) MoveThread(ctx context.Context, id ids.ID, ifMatch string, toChannelID ids.ID) (api.Thread, error) {
	lockAndMove := func(ctx context.Context) (api.Thread, error) {
		if err := s.Authorizer.Require(ctx, authorize.ThreadMove, authorize.Channel(toChannelID)); err != nil {
			return api.Thread{}, err
		}
		to, err := s.Channel(ctx, toChannelID)
		if err != nil {
			return api.Thread{}, err
		}
		move := func(ctx context.Context, thread *chat.Thread) error { return s.move(ctx, thread, to) }
		if to.MainThreadID == ids.None {
			return s.changeThread(ctx, authorize.ThreadMove, id, ifMatch, move)
		}
		return s.changeThread(ctx, authorize.ThreadMove, id, ifMatch, move, to.MainThreadID)
	}
	return core.Administer(ctx, s.Services, authorize.ThreadMove, authorize.Thread(id), lockAndMove)
}

func (s *Service) move(ctx context.Context, thread *chat.Thread, to chat.Channel) error {
	if thread.ChannelID == to.ID {
		return nil
	}
	from, err := s.Channel(ctx, thread.ChannelID)
	if err != nil {
		return err
	}
	if err := s.Events.Append(ctx, eventlog.Event{
		Type:     api.EventTypeThreadMovedOut,
		Scope:    from.Scope(ids.None),
		Resource: api.EventResource{Kind: "thread", ID: thread.ID},
		Receive:  authorize.ThreadRead,
		Payload:  api.MovedOutPayload{ThreadID: thread.ID, ChannelID: from.ID},
	}); err != nil {
		return err
	}
	thread.ChannelID, thread.TagIDs = to.ID, []ids.ID{}
	if err := s.save(ctx, api.EventTypeThreadMoved, thread); err != nil {
		return err
	}
	if err := s.Audit.Record(ctx, auditlog.Entry{
		Action: "thread.moved", TargetKind: "thread", TargetID: thread.ID,
		Details: map[string]string{"from_channel_id": from.ID.String(), "to_channel_id": to.ID.String()},
	}); err != nil {
		return err
	}
	return txn.Publish(ctx, chat.ThreadMoved{ThreadID: thread.ID, ToChannelID: to.ID, ToMainThreadID: to.MainThreadID})
}
