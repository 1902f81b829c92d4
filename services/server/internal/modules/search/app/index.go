package app

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/search/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/search/domain"
)

const (
	// followInterval lets sends gather into batches. Waking for each commit
	// would cost the send path more than an idle look at the log's head costs.
	followInterval = 500 * time.Millisecond
	// A small batch soon gives its core back to the sends. While the index is
	// farBehind or is being rebuilt, large ones let it catch up.
	smallBatch, largeBatch = 64, 512
	farBehind              = 3000
	// batchBytes ends a batch of long messages early, which would take much memory and hold up their edits.
	batchBytes = 1 << 20
)

// Follow keeps the index current until ctx ends. Several processes may do so.
func (s *Service) Follow(ctx context.Context) {
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	var indexed eventlog.Head
	for failing := false; ; {
		head, err := s.Events.Head(ctx)
		if err == nil && head != indexed {
			err = s.CatchUp(ctx)
		}
		if err == nil {
			indexed = head
		} else if !failing && ctx.Err() == nil {
			s.Logger.WarnContext(ctx, "cannot update the search index; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// CatchUp indexes everything up to the end of the log.
func (s *Service) CatchUp(ctx context.Context) error {
	for {
		if more, err := txn.Result(ctx, s.DB, s.step); err != nil || !more {
			return err
		}
	}
}

// step indexes one batch and moves the cursor with it. The lock of the cursor
// makes processes take turns.
func (s *Service) step(ctx context.Context) (more bool, err error) {
	var cursor sqlcgen.LockCursorRow
	var head eventlog.Head
	readHead := func(ctx context.Context) (err error) { head, err = s.Events.Head(ctx); return err }
	if err := s.DB.Together(ctx, func(ctx context.Context) (err error) {
		cursor, err = s.queries.LockCursor(ctx)
		return err
	}, readHead); err != nil {
		return false, err
	}
	batchSize := smallBatch
	if head.Seq-cursor.Seq > farBehind || cursor.RebuildBefore != ids.None {
		batchSize = largeBatch
	}
	// The head once more after the events, so that it shows if some were pruned before they were read.
	var records []eventlog.Outline
	if err := s.DB.Together(ctx, func(ctx context.Context) (err error) {
		records, err = s.Events.Outlines(ctx, eventlog.Range{
			After: cursor.Seq, UpTo: cursor.Seq + int64(batchSize), Limit: batchSize,
		})
		return err
	}, readHead); err != nil {
		return false, err
	}
	if cursor.SyncEpoch != head.Epoch || cursor.Seq < head.Pruned || cursor.Seq > head.Seq {
		s.Logger.InfoContext(ctx, "the search index has lost its place in the event log and reads all messages again")
		return true, s.deferred.SetCursor(ctx, sqlcgen.SetCursorParams{
			Seq: head.Seq, SyncEpoch: head.Epoch, RebuildBefore: uuid.Max,
		})
	}

	var messageIDs []ids.ID
	lastRead := cursor.Seq + int64(len(records)) // the log has no gaps
	if messageIDs, cursor.Seq, err = s.written(ctx, records, cursor.Seq); err != nil {
		return false, err
	}
	// A rebuild goes from new to old, and new messages do not wait for it.
	if cursor.RebuildBefore != ids.None {
		var old []ids.ID
		if old, cursor.RebuildBefore, err = s.older(ctx, cursor.RebuildBefore, batchSize); err != nil {
			return false, err
		}
		messageIDs = append(messageIDs, old...)
	}
	more = len(records) == batchSize || cursor.Seq < lastRead || cursor.RebuildBefore != ids.None
	return more, cmp.Or(s.index(ctx, messageIDs), s.deferred.SetCursor(ctx, sqlcgen.SetCursorParams(cursor)))
}

// written returns as many messages of those events as fit into a batch, and the seq that they bring the cursor to.
func (s *Service) written(
	ctx context.Context,
	records []eventlog.Outline,
	after int64,
) (messageIDs []ids.ID, reached int64, err error) {
	var seqs []int64
	reached = after
	for _, record := range records {
		if reached = record.Seq; record.Type == "message.created" || record.Type == "message.updated" {
			messageIDs, seqs = append(messageIDs, record.ResourceID), append(seqs, record.Seq)
		}
	}
	fitting, err := s.messages.Fitting(ctx, messageIDs, batchBytes)
	if fitting < len(messageIDs) {
		reached = seqs[fitting] - 1
	}
	return messageIDs[:fitting], reached, err
}

// older returns the next batch of a rebuild, and where that goes on unless it is complete.
func (s *Service) older(
	ctx context.Context,
	before ids.ID,
	batchSize int,
) (messageIDs []ids.ID, next ids.ID, err error) {
	if messageIDs, err = s.messages.IDsBefore(ctx, before, batchSize); err != nil {
		return nil, next, err
	}
	fitting, err := s.messages.Fitting(ctx, messageIDs, batchBytes)
	if fitting == batchSize || fitting < len(messageIDs) {
		next = messageIDs[fitting-1]
	}
	return messageIDs[:fitting], next, err
}

// index copies the messages as they are now, never as an event shows them.
func (s *Service) index(ctx context.Context, messageIDs []ids.ID) error {
	messages, err := s.messages.Hold(ctx, messageIDs...)
	if err != nil || len(messages) == 0 {
		return err
	}
	var p sqlcgen.PutDocumentsParams
	var wordless []ids.ID
	for _, m := range messages {
		words := domain.Document(texts(m))
		if words == "" {
			wordless = append(wordless, m.ID)
			continue
		}
		p.MessageIDs, p.ThreadIDs, p.ChannelIDs = append(
			p.MessageIDs,
			m.ID,
		), append(
			p.ThreadIDs,
			m.ThreadID,
		), append(
			p.ChannelIDs,
			m.ChannelID,
		)
		p.AuthorIDs, p.HasFile = append(p.AuthorIDs, m.Author.ID), append(p.HasFile, len(m.Attachments) > 0)
		p.Times, p.Words = append(p.Times, m.CreatedAt), append(p.Words, words)
	}
	return cmp.Or(s.deferred.PutDocuments(ctx, p), s.deferred.DeleteDocuments(ctx, wordless))
}
