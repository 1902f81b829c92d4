package app

import (
	"context"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

// OnDelete drops what refers to messages and threads that leave. The items of tombstones are left to the follower.
func (s *Inbox) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	if !event.RemovesRows {
		return nil
	}
	if err := s.deferred.LockMessagesOfItems(ctx); err != nil {
		return err
	}
	// Every send waits for the event counter, so the rows are looked for before it is taken.
	quotes := sqlcgen.ThreadsWithQuotesParams{MessageIDs: event.MessageIDs()}
	for _, m := range event.Messages {
		quotes.ThreadIDs = append(quotes.ThreadIDs, m.ThreadID)
	}
	items, err := s.queries.ItemsOfMessages(ctx, quotes.MessageIDs)
	if err != nil {
		return err
	}
	keys := make([]itemKey, len(items))
	for i, item := range items {
		keys[i] = itemKey{item.PrincipalID, item.ID}
	}
	quotes.ThreadIDs = ids.Set(quotes.ThreadIDs)
	if quotes.ThreadIDs, err = s.queries.ThreadsWithQuotes(ctx, quotes); err != nil {
		return err
	}
	s.underCounter(ctx, func(ctx context.Context) error {
		if len(quotes.ThreadIDs) > 0 {
			if err := s.deferred.ClearQuotes(ctx, sqlcgen.ClearQuotesParams(quotes)); err != nil {
				return err
			}
		}
		if len(event.ThreadIDs) > 0 {
			if err := s.deferred.DeleteOfThreads(ctx, event.ThreadIDs); err != nil {
				return err
			}
		}
		return s.deleteItems(ctx, keys...)
	})
	return nil
}

// OnRunsRemoved drops the items that tell of the ends of those runs.
func (s *Inbox) OnRunsRemoved(ctx context.Context, event inbox.RunsRemoved) error {
	keys := make([]itemKey, len(event.Items))
	for i, item := range event.Items {
		keys[i] = itemKey{item.PersonID, item.ItemID}
	}
	s.underCounter(ctx, func(ctx context.Context) error { return s.deleteItems(ctx, keys...) })
	return s.deferred.LockMessagesOfItems(ctx)
}

// underCounter runs write with the commit, under the lock that every writer of this module's rows holds.
func (s service) underCounter(ctx context.Context, write func(context.Context) error) {
	s.Events.AtCommit(ctx, func(ctx context.Context) error {
		if err := s.deferred.LockEventCounter(ctx); err != nil {
			return err
		}
		return write(ctx)
	})
}

// WrittenSince implements inbox.Drafts.
func (d *Drafts) WrittenSince(ctx context.Context, threadIDs []ids.ID, since time.Time) ([]ids.ID, error) {
	return d.queries.DraftedSince(ctx, sqlcgen.DraftedSinceParams{ThreadIDs: threadIDs, Since: since})
}

// requireKept refuses a thread that has left, which the cache behind the authorizer can still know. A client would
// otherwise take its text for saved. Where messages are kept for good, it costs no statement.
func (d *Drafts) requireKept(ctx context.Context, threadID ids.ID) error {
	channel, err := d.Channels.ChannelOf(ctx, threadID)
	if err != nil || channel.KeptDays == 0 {
		return err
	}
	_, err = d.Threads.Thread(ctx, threadID)
	return err
}

const strayDraftsInterval = time.Hour

type dropStrayDrafts struct{}

func (dropStrayDrafts) Kind() string { return "inbox.drop_stray_drafts" }

// dropStrays deletes the drafts that were on their way while their thread left. Saving a draft locks no thread.
func (d *Drafts) dropStrays(ctx context.Context) error {
	threadIDs, err := d.queries.ThreadsWithDrafts(ctx)
	if err != nil {
		return err
	}
	existing, err := d.Threads.Ends(ctx, threadIDs)
	gone := slices.DeleteFunc(threadIDs, func(id ids.ID) bool { _, exists := existing[id]; return exists })
	if err != nil || len(gone) == 0 {
		return err
	}
	return d.DB.Run(ctx, func(ctx context.Context) error {
		d.underCounter(ctx, func(ctx context.Context) error { return d.deferred.DeleteOfThreads(ctx, gone) })
		return nil
	})
}
