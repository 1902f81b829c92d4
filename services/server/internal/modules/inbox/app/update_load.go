package app

import (
	"cmp"
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox/domain"
)

// load returns messages with what surrounds them, each thread's in order. It also loads who is concerned with them.
func (u *update) load(ctx context.Context, messageIDs []ids.ID) ([]domain.Message, error) {
	outlines, err := u.messages.Outlines(ctx, messageIDs)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(outlines, func(a, b api.Message) int { return cmp.Compare(a.ThreadSeq, b.ThreadSeq) })
	messages := make([]domain.Message, len(outlines))
	byAgents := map[ids.ID]*domain.Message{}
	var threadIDs []ids.ID
	for i, outline := range outlines {
		channel, err := u.Channels.Channel(ctx, outline.ChannelID)
		if err != nil {
			return nil, err
		}
		messages[i] = domain.Message{Message: outline, Channel: &channel.Channel}
		if outline.Origin == api.OriginAgent {
			byAgents[outline.ID] = &messages[i]
		}
		if messages[i].Followable() {
			threadIDs = append(threadIDs, outline.ThreadID)
		}
	}
	runs, err := u.runs.OfMessages(ctx, keysOf(byAgents))
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		for _, id := range []ids.ID{run.AnchorMessageID, run.ReplyMessageID} {
			if m := byAgents[id]; m != nil {
				m.Run = &run
			}
		}
	}
	if err := u.loadFollows(ctx, threadIDs); err != nil {
		return nil, err
	}
	return messages, u.loadWatchers(ctx, messages)
}

// loadFollows leaves alone the threads that it has loaded before, whose follows this update may have changed.
func (u *update) loadFollows(ctx context.Context, threadIDs []ids.ID) error {
	threadIDs = slices.DeleteFunc(ids.Set(threadIDs), func(id ids.ID) bool { return u.follows[id] != nil })
	if len(threadIDs) == 0 {
		return nil
	}
	for _, id := range threadIDs {
		u.follows[id] = map[ids.ID]domain.Follow{}
	}
	rows, err := u.queries.Follows(ctx, threadIDs)
	for _, row := range rows {
		u.follows[row.ThreadID][row.PrincipalID] = domain.Follow{
			Following: row.Following.Bool, Stopped: !row.Following.Bool, Seq: row.FollowSeq,
		}
	}
	return err
}

func (u *update) loadWatchers(ctx context.Context, messages []domain.Message) error {
	var channelIDs []ids.ID
	for _, m := range messages {
		if u.watches[m.ChannelID] == nil {
			u.watches[m.ChannelID], channelIDs = map[ids.ID]domain.Watch{}, append(channelIDs, m.ChannelID)
		}
	}
	if len(channelIDs) == 0 {
		return nil
	}
	rows, err := u.queries.Watchers(ctx, channelIDs)
	for _, row := range rows {
		u.watches[row.ChannelID][row.PrincipalID] = domain.Watch{Watching: true, Since: row.LevelSince}
	}
	return err
}

// loadThreads loads the threads of which the update needs more than their messages say:
// those of the news, those of their first messages, and those of runs.
func (u *update) loadThreads(ctx context.Context, messages []domain.Message) error {
	threadIDs := u.news.threadIDs
	// A rebuild can find a thread whose beginning is gone, and only the thread tells which message is its first.
	var rebuilt []domain.Message
	var rebuiltThreadIDs []ids.ID
	for _, m := range messages {
		if m.ThreadSeq == 1 || m.Run != nil {
			threadIDs = append(threadIDs, m.ThreadID)
		} else if u.news.messages[m.ID] == 0 && m.Followable() {
			rebuilt, rebuiltThreadIDs = append(rebuilt, m), append(rebuiltThreadIDs, m.ThreadID)
		}
	}
	if len(threadIDs)+len(rebuilt) == 0 {
		return nil
	}
	loaded, err := u.Threads.ThreadsByID(ctx, slices.Concat(threadIDs, rebuiltThreadIDs))
	if err != nil {
		return err
	}
	for _, m := range rebuilt {
		if m.ThreadSeq == loaded[m.ThreadID].FirstSeq {
			threadIDs = append(threadIDs, m.ThreadID)
		}
	}
	u.threads = map[ids.ID]api.Thread{}
	for _, id := range threadIDs {
		if thread, exists := loaded[id]; exists {
			u.threads[id] = thread
		}
	}
	return u.loadFollows(ctx, threadIDs)
}

// isPerson tells people, who have an inbox, from agents, apps and erased people, which have none.
func (s service) isPerson(ctx context.Context, id ids.ID) (bool, error) {
	principal, err := orZero(s.People.Principal(ctx, id))
	return principal.Kind == api.PrincipalKindUser && !principal.Erased, err
}
