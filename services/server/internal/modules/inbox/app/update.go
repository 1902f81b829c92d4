package app

import (
	"context"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/inbox/domain"
)

// refillWindow is how many messages back the item of a thread is looked for, when its own message is gone.
const refillWindow = 100

// An item that crowdSize people get in one batch has a crowd. The items of fewCrowds can be written in one go.
const crowdSize, fewCrowds = 64, 4

// update works out what the news of one batch mean for each person. It writes the result with the commit.
type update struct {
	*Inbox
	news    news
	threads map[ids.ID]api.Thread
	// follows are by thread and person, and watches by channel and person.
	follows map[ids.ID]map[ids.ID]domain.Follow
	watches map[ids.ID]map[ids.ID]domain.Watch

	// begun has the thread_seq of each new follow.
	begun    map[key]int64
	items    map[itemKey]sqlcgen.InboxItem
	outdated []itemKey
}

// itemKey names one item of one person.
type itemKey struct{ principalID, id ids.ID }

func newUpdate(s *Inbox, n news) *update {
	return &update{
		Inbox: s, news: n,
		follows: map[ids.ID]map[ids.ID]domain.Follow{}, watches: map[ids.ID]map[ids.ID]domain.Watch{},
		begun: map[key]int64{}, items: map[itemKey]sqlcgen.InboxItem{},
	}
}

func (u *update) run(ctx context.Context) error {
	messages, err := u.load(ctx, keysOf(u.news.messages))
	if err != nil {
		return err
	}
	if err := u.loadThreads(ctx, messages); err != nil {
		return err
	}
	if err := u.followStarted(ctx); err != nil {
		return err
	}
	for _, m := range messages {
		if m.Followable() {
			if err := u.beginFollows(ctx, m.ThreadID, m.ThreadSeq, m.Participants()...); err != nil {
				return err
			}
		}
	}
	if err := u.addItems(ctx, messages); err != nil {
		return err
	}
	if err := u.dropOutdated(ctx, messages); err != nil {
		return err
	}
	if err := u.joinAuthors(ctx, messages); err != nil {
		return err
	}
	if len(u.begun)+len(u.items)+len(u.outdated)+len(u.threads) > 0 {
		u.Events.AtCommit(ctx, u.save)
	}
	return nil
}

// hasManyCrowds reports whether so many items were written that a wider batch would hold up the sends for too long.
// One crowd is no such case: each batch with a message of its thread writes all its items again, however small it is.
func (u *update) hasManyCrowds() bool {
	people, crowds := map[ids.ID]int{}, 0
	for _, item := range u.items {
		if people[item.ID]++; people[item.ID] == crowdSize {
			crowds++
		}
	}
	return crowds > fewCrowds
}

// followStarted lets the creator of each thread, and the author of its parent, follow it from its beginning.
func (u *update) followStarted(ctx context.Context) error {
	under := map[ids.ID]ids.ID{}
	for _, thread := range u.threads {
		if thread.Kind == api.ThreadKindMain {
			continue
		}
		if err := u.beginFollows(ctx, thread.ID, 0, thread.CreatedBy); err != nil {
			return err
		}
		if thread.ParentMessageID != ids.None {
			under[thread.ParentMessageID] = thread.ID
		}
	}
	parents, err := u.messages.Outlines(ctx, keysOf(under))
	if err != nil {
		return err
	}
	for _, parent := range parents {
		if parent.Automation != nil {
			continue // its author is a hook, or a sponsor who has not written it there
		}
		if err := u.beginFollows(ctx, under[parent.ID], 0, parent.Author.ID); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) beginFollows(ctx context.Context, threadID ids.ID, seq int64, principalIDs ...ids.ID) error {
	for _, id := range principalIDs {
		if !u.follows[threadID][id].BeginsAt(seq) {
			continue
		}
		if person, err := u.isPerson(ctx, id); err != nil {
			return err
		} else if person {
			u.follows[threadID][id], u.begun[key{id, threadID}] = domain.Follow{Following: true, Seq: seq}, seq
		}
	}
	return nil
}

func (u *update) kindFor(m domain.Message, readerID ids.ID) api.InboxItemKind {
	return domain.KindFor(m, domain.Reader{
		ID: readerID, Follow: u.follows[m.ThreadID][readerID], Watch: u.watches[m.ChannelID][readerID],
	})
}

func (u *update) addItems(ctx context.Context, messages []domain.Message) error {
	var replaced []itemKey
	// The newest come first, so that the earlier messages of a thread find its item taken.
	for _, m := range slices.Backward(messages) {
		concerned := slices.Concat(
			m.MentionIDs, m.Channel.MemberIDs, keysOf(u.follows[m.ThreadID]), keysOf(u.watches[m.ChannelID]),
		)
		if m.Run != nil {
			concerned = append(concerned, m.Run.TriggeredBy)
		}
		for _, readerID := range concerned {
			kind := u.kindFor(m, readerID)
			if kind == "" {
				continue
			}
			if kind == api.InboxItemKindRunEnded && m.Run.ParentRunID != ids.None {
				replaced = append(replaced, itemKey{readerID, m.Run.ParentRunID})
			}
			item := u.itemOf(m, kind)
			k := itemKey{readerID, item.ID}
			if u.items[k].ThreadSeq >= item.ThreadSeq {
				continue
			}
			if person, err := u.isPerson(ctx, readerID); err != nil {
				return err
			} else if person {
				u.items[k] = item
			}
		}
	}
	// The end of a run takes the place of the one that handed off to it, so that a chain is one item.
	for _, k := range replaced {
		delete(u.items, k)
	}
	u.outdated = append(u.outdated, replaced...)
	return nil
}

// itemOf returns the item of a message. Whether it is unread is decided when it is saved.
func (u *update) itemOf(m domain.Message, kind api.InboxItemKind) sqlcgen.InboxItem {
	item := sqlcgen.InboxItem{
		ID: m.ThreadID, Kind: string(kind), ChannelID: m.ChannelID, ThreadID: m.ThreadID, ThreadSeq: m.ThreadSeq,
		MessageID: m.ID, SortKey: m.ID, EventSeq: u.news.messages[m.ID],
	}
	switch kind {
	case api.InboxItemKindMention:
		item.ID = m.ID
	case api.InboxItemKindRunEnded:
		item.ID = m.Run.ID
	}
	if m.Kind == api.MessageKindRun {
		item.MessageID = ids.None
		if item.EventSeq > 0 {
			// The end is news even to someone who has read the whole thread, so it lies after the last message.
			item.ThreadSeq, item.SortKey = u.threads[m.ThreadID].LastSeq+1, ids.New()
		}
	}
	return item
}

// dropOutdated finds the items that an edit or a deletion has made wrong.
// That of a thread falls back to an earlier message.
func (u *update) dropOutdated(ctx context.Context, messages []domain.Message) error {
	changed := map[ids.ID]domain.Message{}
	for _, m := range messages {
		if !m.EditedAt.IsZero() || !m.DeletedAt.IsZero() {
			changed[m.ID] = m
		}
	}
	if len(changed) == 0 {
		return nil
	}
	stored, err := u.queries.ItemsOfMessages(ctx, keysOf(changed))
	if err != nil {
		return err
	}
	emptied := map[ids.ID]domain.Message{}
	for _, item := range stored {
		m := changed[item.MessageID]
		if string(u.kindFor(m, item.PrincipalID)) != item.Kind {
			u.outdated = append(u.outdated, itemKey{item.PrincipalID, item.ID})
			if item.ID == item.ThreadID {
				emptied[m.ID] = m
			}
		}
	}
	var earlierIDs []ids.ID
	for _, m := range emptied {
		below, err := u.messages.IDsBelow(ctx, m.ThreadID, m.ThreadSeq, refillWindow)
		if err != nil {
			return err
		}
		earlierIDs = append(earlierIDs, below...)
	}
	earlier, err := u.load(ctx, earlierIDs)
	if err != nil {
		return err
	}
	return u.addItems(ctx, earlier)
}

// joinAuthors lets whoever writes in a channel join it.
func (u *update) joinAuthors(ctx context.Context, messages []domain.Message) error {
	written := map[membership]int64{}
	for _, m := range messages {
		if m.Origin != api.OriginHuman || m.Channel.Kind == api.ChannelKindDm {
			continue
		}
		if person, err := u.isPerson(ctx, m.Author.ID); err != nil {
			return err
		} else if person {
			k := membership{m.Author.ID, m.ChannelID}
			written[k] = max(written[k], u.news.posted[m.ID])
		}
	}
	return u.preferences.join(ctx, written)
}
