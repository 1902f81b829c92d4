package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

// store writes a group. One round trip reads where the threads and the readers
// are, one counts for those who stay behind, if any do, and one commits.
func (s *ReadStates) store(ctx context.Context, calls []*groupcommit.Call[readWrite, api.ReadState]) error {
	readerIDs, threadIDs := make([]ids.ID, len(calls)), make([]ids.ID, len(calls))
	for i, call := range calls {
		readerIDs[i], threadIDs[i] = call.Item.principalID, call.Item.threadID
	}
	var lastSeqs map[ids.ID]int64
	var read map[key]int64
	err := s.DB.Together(ctx,
		func(ctx context.Context) (err error) { lastSeqs, err = s.Threads.LastSeqs(ctx, threadIDs); return err },
		func(ctx context.Context) (err error) {
			read, err = s.lastReadSeqs(ctx, readerIDs, threadIDs)
			return err
		},
	)
	if err != nil {
		return err
	}

	states, changed := make([]api.ReadState, len(calls)), map[key]readWrite{}
	for i, call := range calls {
		w := call.Item
		w.LastReadSeq = min(w.LastReadSeq, lastSeqs[w.threadID])
		if w.LastReadSeq > read[w.key] || w.MarkUnread && w.LastReadSeq < read[w.key] {
			// Once the group has moved a state back, its last write may lie below the stored one.
			w.MarkUnread = w.MarkUnread || changed[w.key].MarkUnread
			read[w.key], changed[w.key] = w.LastReadSeq, w
		}
		if states[i], err = s.uncounted(call.Ctx, w.threadID, read[w.key], lastSeqs[w.threadID]); err != nil {
			return err
		}
	}
	if err := s.unread.CountUnread(ctx, readerIDs, states); err != nil {
		return err
	}
	for i, call := range calls {
		call.Result = states[i]
	}
	if len(changed) > 0 {
		s.Events.AtCommit(ctx, func(ctx context.Context) error { return s.save(ctx, changed) })
	}
	return nil
}

func (s *ReadStates) save(ctx context.Context, writes map[key]readWrite) error {
	p := sqlcgen.SaveReadStatesParams{UpdatedAt: s.Clock.Now()}
	for _, w := range writes {
		eventID := ids.New()
		p.PrincipalIDs = append(p.PrincipalIDs, w.principalID)
		p.ThreadIDs = append(p.ThreadIDs, w.threadID)
		p.LastReadSeqs = append(p.LastReadSeqs, w.LastReadSeq)
		p.EventIDs = append(p.EventIDs, eventID)
		p.CorrelationIDs = append(p.CorrelationIDs, w.correlationID)
		if w.MarkUnread {
			p.MayGoBack = append(p.MayGoBack, eventID)
		}
	}
	return s.deferred.SaveReadStates(ctx, p)
}
