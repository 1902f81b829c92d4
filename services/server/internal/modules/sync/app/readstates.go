package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/sync/adapters/postgres/sqlcgen"
)

// ReadState returns how far the caller has read in a thread.
func (s *Service) ReadState(ctx context.Context, threadID ids.ID) (api.ReadState, error) {
	thread, err := s.ownThread(ctx, threadID)
	if err != nil {
		return api.ReadState{}, err
	}
	return s.readState(ctx, thread)
}

// PutReadState records how far the caller has read in a thread.
func (s *Service) PutReadState(
	ctx context.Context,
	threadID ids.ID,
	request api.ReadStatePut,
) (none api.ReadState, err error) {
	thread, err := s.ownThread(ctx, threadID)
	if err != nil {
		return none, err
	}
	return txn.Result(ctx, s.DB, func(ctx context.Context) (api.ReadState, error) {
		changed, err := s.queries.PutReadState(ctx, sqlcgen.PutReadStateParams{
			PrincipalID: actor.From(ctx).ID, ThreadID: threadID, LastReadSeq: min(request.LastReadSeq, thread.LastSeq),
			MayGoBack: request.MarkUnread, UpdatedAt: s.Clock.Now(),
		})
		if err != nil {
			return none, err
		}
		state, err := s.readState(ctx, thread)
		if err != nil || len(changed) == 0 {
			return state, err
		}
		return state, s.tellSelf(ctx, threadID, eventlog.Event{
			Type:     api.EventTypeReadStateUpdated,
			Resource: api.EventResource{Kind: "read_state", ID: threadID},
			Payload:  api.ReadStatePayload{ReadState: state},
		})
	})
}

func (s *Service) ownThread(ctx context.Context, id ids.ID) (api.Thread, error) {
	thread, err := s.Threads.Thread(ctx, id)
	if err != nil {
		return api.Thread{}, err
	}
	return thread.Thread, s.Authorizer.Require(ctx, authorize.PersonalUpdate, authorize.Channel(thread.ChannelID))
}

func (s *Service) readState(ctx context.Context, thread api.Thread) (api.ReadState, error) {
	states, err := s.readStates(ctx, thread)
	if err != nil {
		return api.ReadState{}, err
	}
	return states[0], nil
}

func (s *Service) readStates(ctx context.Context, threads ...api.Thread) ([]api.ReadState, error) {
	readerID := actor.From(ctx).ID
	threadIDs := make([]ids.ID, len(threads))
	for i, thread := range threads {
		threadIDs[i] = thread.ID
	}
	rows, err := s.queries.ReadStates(ctx, sqlcgen.ReadStatesParams{PrincipalID: readerID, ThreadIDs: threadIDs})
	if err != nil {
		return nil, err
	}
	read := make(map[ids.ID]int64, len(rows))
	for _, row := range rows {
		read[row.ThreadID] = row.LastReadSeq
	}
	states := make([]api.ReadState, len(threads))
	for i, thread := range threads {
		states[i] = api.ReadState{
			ThreadID:    thread.ID,
			ChannelID:   thread.ChannelID,
			LastReadSeq: read[thread.ID],
			LastSeq:     thread.LastSeq,
		}
	}
	return states, s.Messages.CountUnread(ctx, readerID, states)
}

// threadsOfInterest returns a bounded choice of the readable threads, so that
// the snapshot does not grow with the age of the instance.
func (s *Service) threadsOfInterest(ctx context.Context, channels []api.Channel) ([]api.Thread, error) {
	readerID, cfg := actor.From(ctx).ID, s.Config.Sync
	threadIDs, err := s.queries.LastReadThreads(ctx, sqlcgen.LastReadThreadsParams{
		PrincipalID: readerID, Fetch: int64(cfg.SnapshotThreads),
	})
	if err != nil {
		return nil, err
	}
	mentioning, err := s.Messages.MentioningThreads(ctx, readerID, cfg.SnapshotThreads)
	if err != nil {
		return nil, err
	}
	var forumIDs []ids.ID
	for _, channel := range channels {
		if channel.Kind == api.ChannelKindForum {
			forumIDs = append(forumIDs, channel.ID)
		} else {
			threadIDs = append(threadIDs, channel.MainThreadID)
		}
	}
	posts, err := s.Threads.Newest(ctx, forumIDs, cfg.SnapshotForumPosts)
	if err != nil {
		return nil, err
	}
	return s.Threads.ReadableThreads(ctx, append(append(threadIDs, mentioning...), posts...))
}
