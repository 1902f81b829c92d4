package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// OnDelete removes the documents of messages. The indexer cannot put one back, because it holds a message while it
// copies it.
func (s *Service) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	if err := s.deferred.DeleteDocuments(ctx, event.MessageIDs()); err != nil || !event.RemovesRows {
		return err
	}
	// No event names messages that leave, so the indexer would not pass a title on to what is then the first one.
	txn.BeforeCommit(ctx, func(ctx context.Context) error {
		threadIDs := make([]ids.ID, len(event.Messages))
		for i, m := range event.Messages {
			threadIDs[i] = m.ThreadID
		}
		firstIDs, err := s.retitled(ctx, threadIDs, nil)
		if err != nil || len(firstIDs) == 0 {
			return err
		}
		return s.putDocuments(ctx, firstIDs, s.pendingListAfter(nil))
	})
	return nil
}
