package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/groupcommit"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

// store writes a group. One round trip reads where the threads and the readers
// are, one counts for those who stay behind, if any do, and one commits.
func (s *ReadStates) store(ctx context.Context, calls []*groupcommit.Call[readWrite, api.ReadState]) error {
	readerIDs, threadIDs := make([]ids.ID, len(calls)), make([]ids.ID, len(calls))
	for i, call := range calls {
		readerIDs[i], threadIDs[i] = call.Item.principalID, call.Item.threadID
	}
	var ends map[ids.ID]chat.ThreadEnd
	var read map[key]position
	err := s.DB.Together(ctx,
		func(ctx context.Context) (err error) { ends, err = s.Threads.Ends(ctx, threadIDs); return err },
		func(ctx context.Context) (err error) {
			read, err = s.positions(ctx, readerIDs, threadIDs)
			return err
		},
	)
	if err != nil {
		return err
	}

	states, changed := make([]api.ReadState, len(calls)), map[key]readWrite{}
	for i, call := range calls {
		w := call.Item
		if _, exists := ends[w.threadID]; !exists {
			continue // The thread has left, and Put refuses a state that is in no channel.
		}
		if next, moved := read[w.key].after(w.ReadStatePut, ends[w.threadID].LastSeq); moved {
			// Once the group has moved a state back, its last write may lie below the stored one.
			w.MarkUnread = w.MarkUnread || changed[w.key].MarkUnread
			read[w.key], changed[w.key] = next, w
		}
		if states[i], err = s.uncounted(call.Ctx, w.threadID, read[w.key], ends[w.threadID]); err != nil {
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
		s.Events.AtCommit(ctx, func(ctx context.Context) error { return s.save(ctx, changed, read) })
	}
	return nil
}

// after returns the position after a request, and whether the request is accepted.
func (p position) after(request api.ReadStatePut, lastSeq int64) (next position, accepted bool) {
	if request.UnreadMarks != nil && *request.UnreadMarks < p.unreadMarks {
		return p, false
	}
	next = p
	next.readSeq = min(request.LastReadSeq, lastSeq)
	if request.MarkUnread {
		next.unreadMarks++
	}
	return next, request.MarkUnread || next.readSeq > p.readSeq
}

// save writes the positions of the changed read states, and then lets the items of the inbox agree with them.
func (s *ReadStates) save(ctx context.Context, writes map[key]readWrite, positions map[key]position) error {
	p := sqlcgen.SaveReadStatesParams{UpdatedAt: s.Clock.Now()}
	var marked []sqlcgen.UnreadItemsBeyondParams
	for _, w := range writes {
		eventID := ids.New()
		p.PrincipalIDs = append(p.PrincipalIDs, w.principalID)
		p.ThreadIDs = append(p.ThreadIDs, w.threadID)
		p.LastReadSeqs = append(p.LastReadSeqs, positions[w.key].readSeq)
		p.UnreadMarks = append(p.UnreadMarks, positions[w.key].unreadMarks)
		p.EventIDs = append(p.EventIDs, eventID)
		p.CorrelationIDs = append(p.CorrelationIDs, w.correlationID)
		if w.MarkUnread {
			p.MayGoBack = append(p.MayGoBack, eventID)
			marked = append(marked, sqlcgen.UnreadItemsBeyondParams{PrincipalID: w.principalID, ThreadID: w.threadID})
		}
	}
	if err := s.deferred.SaveReadStates(ctx, p); err != nil {
		return err
	}
	for _, mark := range marked {
		if err := s.deferred.UnreadItemsBeyond(ctx, mark); err != nil {
			return err
		}
	}
	return s.deferred.ReadItemsUpTo(ctx, sqlcgen.ReadItemsUpToParams{
		PrincipalIDs: p.PrincipalIDs, ThreadIDs: p.ThreadIDs,
	})
}
