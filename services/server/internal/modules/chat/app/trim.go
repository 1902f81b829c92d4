package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/chat/adapters/postgres/sqlcgen"
)

var _ chat.Trimmer = (*Service)(nil)

// LockWithDependents implements chat.Trimmer.
func (s *Service) LockWithDependents(
	ctx context.Context, threadIDs, messageIDs []ids.ID,
) (map[ids.ID]*chat.Thread, error) {
	dependents, err := s.queries.DependentThreads(ctx, messageIDs)
	if err != nil {
		return nil, err
	}
	return s.lock(ctx, append(dependents, threadIDs...), s.queries.LockThreads)
}

// EmptyThreads implements chat.Trimmer.
func (s *Service) EmptyThreads(
	ctx context.Context, channelID ids.ID, before time.Time, after ids.ID, limit int,
) ([]ids.ID, error) {
	return s.queries.EmptyThreads(ctx, sqlcgen.EmptyThreadsParams{
		ChannelID: channelID, Before: before, After: after, Fetch: int64(limit),
	})
}

// Unquote implements chat.Trimmer.
func (s *Service) Unquote(ctx context.Context, messageIDs []ids.ID) error {
	dependents, err := s.LockWithDependents(ctx, nil, messageIDs)
	if err != nil {
		return err
	}
	var quoting []*chat.Thread
	for _, thread := range dependents {
		if !slices.Contains(messageIDs, thread.TitleMessageID) {
			continue
		}
		quoting = append(quoting, thread)
		if thread.TitleSource == api.TitleSourceDerived && thread.Title != "" {
			thread.Title = ""
			if err := s.save(ctx, api.EventTypeThreadUpdated, thread); err != nil {
				return err
			}
		}
	}
	return s.redactThreads(ctx, quoting)
}

// redactThreads replaces the stored copies of locked threads. Even if a person has given a title since, older events
// hold the derived one.
func (s *Service) redactThreads(ctx context.Context, threads []*chat.Thread) error {
	if len(threads) == 0 {
		return nil
	}
	threadIDs, redactions := make([]ids.ID, len(threads)), make([]eventlog.Redaction, len(threads))
	for i, thread := range threads {
		threadIDs[i] = thread.ID
		redactions[i] = eventlog.Redaction{
			Kind: "thread", ID: thread.ID, Payload: api.ThreadPayload{Thread: thread.Thread},
		}
	}
	if err := s.Events.Redact(ctx, redactions...); err != nil {
		return err
	}
	return s.Keys.Redact(ctx, threadIDs...)
}

// Trim implements chat.Trimmer.
func (s *Service) Trim(ctx context.Context, change api.ExpiredPayload, messageIDs []ids.ID) error {
	locked := s.locksOf(ctx).threads
	var p sqlcgen.TrimThreadsParams
	for _, start := range change.Threads {
		thread := locked[start.ThreadID]
		thread.FirstSeq = start.FirstSeq
		thread.Version++ // as the statement does
		p.IDs, p.FirstSeqs = append(p.IDs, thread.ID), append(p.FirstSeqs, thread.FirstSeq)
	}
	if err := s.deferred.TrimThreads(ctx, p); err != nil {
		return err
	}
	if err := s.deferred.RemoveThreads(ctx, change.RemovedThreadIDs); err != nil {
		return err
	}
	for _, id := range change.RemovedThreadIDs {
		delete(locked, id) // The commit would otherwise put it into the cache of threads.
	}
	if err := s.detach(ctx, messageIDs); err != nil {
		return err
	}
	channel, err := s.Channel(ctx, change.ChannelID)
	if err != nil {
		return err
	}
	return s.Events.Append(ctx, eventlog.Event{
		Type:     api.EventTypeMessagesExpired,
		Scope:    channel.Scope(ids.None),
		Resource: api.EventResource{Kind: "channel", ID: channel.ID},
		Receive:  authorize.MessageRead,
		Payload:  change,
	})
}

// detach frees the threads that hang under messages which leave, or quote them. A thread that has lost its derived
// title takes the next one from its next message.
func (s *Service) detach(ctx context.Context, messageIDs []ids.ID) error {
	dependents, err := s.LockWithDependents(ctx, nil, messageIDs)
	if err != nil {
		return err
	}
	var changed []*chat.Thread
	for _, thread := range dependents {
		if slices.Contains(messageIDs, thread.ParentMessageID) {
			thread.ParentMessageID = ids.None
		}
		if slices.Contains(messageIDs, thread.TitleMessageID) {
			thread.TitleMessageID = ids.None
			if thread.TitleSource == api.TitleSourceDerived {
				thread.Title = ""
			}
		}
		if err := s.save(ctx, api.EventTypeThreadUpdated, thread); err != nil {
			return err
		}
		changed = append(changed, thread)
	}
	return s.redactThreads(ctx, changed)
}
