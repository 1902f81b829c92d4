package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// startTyping tells the watchers of a thread that the caller is typing, if the caller may post there.
func (c *socket) startTyping(ctx context.Context, threadID ids.ID) error {
	ctx, err := c.s.Permissions.PinLeased(ctx)
	if err != nil {
		return err
	}
	if ctx, err = c.s.as(ctx, c.secret); err != nil {
		return err
	}
	channel, err := c.s.Channels.ChannelOf(ctx, threadID)
	if err != nil {
		return err
	}
	thread := authorize.Thread(threadID)
	thread.TopLevel = threadID == channel.MainThreadID
	if err := authorize.Conceal(c.s.Authorizer.Allows(ctx, authorize.MessageCreate, thread)); err != nil {
		return err
	}
	c.s.Events.Signal(ctx, eventlog.Signal{Type: api.EventTypeTypingStarted, ThreadID: threadID, ID: c.caller.ID})
	return nil
}

// sendTyping shows a typing signal to those of the watchers who are not the typist.
func (s *Service) sendTyping(ctx context.Context, signal eventlog.Signal, watchers []*socket) error {
	watchers = slices.DeleteFunc(watchers, func(c *socket) bool { return c.caller.ID == signal.ID })
	if len(watchers) == 0 {
		return nil
	}
	user, err := s.People.Principal(ctx, signal.ID)
	if err != nil {
		return err
	}
	event := api.Event{Type: api.EventTypeTypingStarted, Resource: api.EventResource{Kind: "principal", ID: signal.ID}}
	f, err := s.ephemeralFrame(
		ctx,
		signal.ThreadID,
		event,
		api.TypingPayload{ThreadID: signal.ThreadID, User: user.Ref()},
	)
	if errs.Is(err, errs.NotFound) {
		return nil // The thread has left since.
	} else if err != nil {
		return err
	}
	frames := []frame{f}
	for _, c := range watchers {
		c.offer(ctx, frames)
	}
	return nil
}

// enqueueTyping queues a notice in place of one about the same person and thread that is still waiting. It needs c.mu.
func (c *socket) enqueueTyping(f frame) {
	i := slices.IndexFunc(c.queue, func(old frame) bool {
		return old.record != nil && old.record.Type == api.EventTypeTypingStarted &&
			old.record.Resource == f.record.Resource && old.record.Scope == f.record.Scope
	})
	if i >= 0 {
		c.queueBytes -= int64(len(c.queue[i].data))
		c.queue = slices.Delete(c.queue, i, i+1)
	}
	c.enqueue(f)
}
