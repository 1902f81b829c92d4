package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging/domain"
)

// CreateThread opens a thread or a forum post, and reports whether the request
// repeats an earlier one.
func (s *Service) CreateThread(
	ctx context.Context,
	channelID ids.ID,
	request api.ThreadCreate,
) (created api.ThreadCreated, repeat bool, err error) {
	if err := s.Authorizer.Require(ctx, authorize.ThreadCreate, authorize.Channel(channelID)); err != nil {
		return created, false, err
	}
	channel, err := s.Channels.Channel(ctx, channelID)
	if err != nil {
		return created, false, err
	}
	var first *send
	if request.FirstMessage != nil {
		first = &send{ctx: ctx, channelID: channelID, request: *request.FirstMessage, pointer: "/first_message"}
		first.topLevel = channel.Kind == api.ChannelKindForum
		if err := s.prepare(first, domain.InNewThread(channelID, request)); err != nil {
			return created, false, err
		}
	} else if channel.Kind == api.ChannelKindForum {
		return created, false, errs.Invalid("/first_message", "required_for_forum_post",
			"A forum post needs its first message.")
	}

	created, err = txn.Result(ctx, s.DB, func(ctx context.Context) (none api.ThreadCreated, err error) {
		// The lock of the main thread keeps the parent from being deleted while its
		// text is quoted, and makes a concurrent repeat wait for this one.
		if channel.MainThreadID != ids.None {
			if _, err := s.Threads.Lock(ctx, channel.MainThreadID); err != nil {
				return none, err
			}
		}
		if first != nil {
			outcomes, err := s.repeats(ctx, []*send{first})
			if _, repeat = outcomes[first]; err != nil {
				return none, err
			} else if repeat {
				return s.threadCreatedBefore(ctx, outcomes[first])
			} else if first.refusal != nil {
				return none, first.refusal
			}
		}
		return s.insertThread(ctx, channelID, request, first)
	})
	if err != nil {
		return created, false, err
	}
	if created.Thread, err = s.Threads.ForWriter(ctx, created.Thread); err != nil {
		return created, false, err
	}
	// An Idempotency-Key replays this check too, which matters once the thread has moved.
	return created, repeat, s.Authorizer.Require(ctx, authorize.ThreadCreate, authorize.Thread(created.Thread.ID))
}

func (s *Service) insertThread(
	ctx context.Context,
	channelID ids.ID,
	request api.ThreadCreate,
	first *send,
) (none api.ThreadCreated, err error) {
	wanted := chat.NewThread{
		ChannelID: channelID,
		Title:     request.Title,
		TagIDs:    request.TagIDs,
		Parent:    request.ParentMessageID,
	}
	if wanted.Parent != ids.None {
		parent, err := s.row(ctx, wanted.Parent)
		if errs.Is(err, errs.NotFound) || !parent.DeletedAt.IsZero() {
			return none, chat.ErrParent()
		} else if err != nil {
			return none, err
		}
		wanted.ParentThreadID, wanted.Quoted, wanted.QuotedText = parent.ThreadID, parent.ID, parent.ContentMd
	}
	if first == nil {
		thread, err := s.Threads.Create(ctx, wanted)
		if err != nil {
			return none, err
		}
		return api.ThreadCreated{Thread: thread.Thread}, nil
	}
	p := first.posting(ctx, nil)
	p.message.ID, p.facts.CreatedThread = ids.New(), true
	if p.message.ContentMd != "" || wanted.Parent == ids.None {
		wanted.Quoted, wanted.QuotedText = p.message.ID, p.message.ContentMd
	}
	if p.thread, err = s.Threads.Create(ctx, wanted); err != nil {
		return none, err
	}
	err = s.post(ctx, p)
	return api.ThreadCreated{Thread: p.thread.Thread, FirstMessage: &p.message}, err
}

func (s *Service) threadCreatedBefore(ctx context.Context, earlier outcome) (api.ThreadCreated, error) {
	m, _, err := s.answer(ctx, earlier)
	if err != nil {
		return api.ThreadCreated{}, err
	}
	thread, err := s.Threads.Thread(ctx, m.ThreadID)
	return api.ThreadCreated{Thread: thread.Thread, FirstMessage: &m}, err
}
