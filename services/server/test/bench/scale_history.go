package main

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

const (
	// rareWord is in rareHits messages, all of which the smaller database has too.
	rareWord = "quixotic"
	rareHits = 5
	// A fifth of the messages are replies, in threads of this length.
	repliesPerThread = 20
	// historyLength lies within the time for which events are kept.
	historyLength = 20 * 24 * time.Hour
)

// shape is what a reader has to know about the seeded data.
type shape struct {
	// threads starts with the main thread of each channel.
	threads []seededThread
	seeded  int
	// eventsBefore is the seq after which each message has one event.
	eventsBefore int64
}

type seededThread struct {
	id, channel ids.ID
	lastSeq     int64
	// parent and last are numbers of messages.
	parent, last int
}

// seededMessage holds indexes, so that millions stay small.
type seededMessage struct {
	number, thread, author, text int
	seq                          int64
	// mentioned is -1 for nobody.
	mentioned int
}

// history makes up the past of a site, the same on every call.
type history struct {
	site   *site
	state  shape
	random *rand.Rand
	began  time.Time
}

func newHistory(ctx context.Context, s *site) (*history, error) {
	h := &history{
		site:   s,
		random: seeded(),
		began:  time.Now().Add(-historyLength - time.Hour).Truncate(time.Second).UTC(),
	}
	for _, room := range s.rooms {
		h.state.threads = append(h.state.threads, seededThread{id: room.MainThreadID, channel: room.ID})
	}
	return h, s.db.QueryRow(ctx, `SELECT last_seq FROM event_counter`).Scan(&h.state.eventsBefore)
}

func (h *history) shape() shape {
	now := h.state
	now.threads = slices.Clone(now.threads)
	return now
}

// extend makes up messages until there are total, and returns the new ones.
func (h *history) extend(total int) []seededMessage {
	channels, people := len(h.site.rooms), len(h.site.team)
	var added []seededMessage
	for n := h.state.seeded; n < total; n++ {
		m := seededMessage{
			number:    n,
			thread:    h.random.IntN(channels),
			author:    h.random.IntN(people),
			text:      h.random.IntN(len(texts())),
			mentioned: -1,
		}
		if n%10 == 1 {
			m.mentioned = h.random.IntN(people)
		}
		if n%(5*repliesPerThread) == 0 {
			h.state.threads = append(h.state.threads, seededThread{
				id: h.id(n, threadID), channel: h.state.threads[m.thread].channel, parent: n,
			})
		}
		if n%5 == 4 {
			m.thread = len(h.state.threads) - 1
		}
		t := &h.state.threads[m.thread]
		t.lastSeq, t.last = t.lastSeq+1, n
		m.seq = t.lastSeq
		added = append(added, m)
	}
	h.state.seeded = total
	return added
}

func (h *history) timeOf(number int) time.Time {
	return h.began.Add(historyLength / time.Duration(h.site.messages) * time.Duration(number)).
		Truncate(time.Microsecond)
}

// The ids that belong to one message.
const (
	messageID byte = iota
	clientMessageID
	eventID
	correlationID
	threadID
)

// id is a UUIDv7 of the message's time, computed so that each table can be written by itself.
func (h *history) id(number int, kind byte) (id ids.ID) {
	const version, variant = 0x7000, 0x80
	binary.BigEndian.PutUint64(id[:8], uint64(h.timeOf(number).UnixMilli())<<16|version)
	binary.BigEndian.PutUint64(id[8:], uint64(number)) //nolint:gosec // Not negative.
	id[8] = variant | kind
	return id
}

// lead is what stands before the text of m: the rare word, a mention, or nothing.
func (h *history) lead(m seededMessage) (words string) {
	if stride := h.site.messages / growth / rareHits; m.number%stride == 0 && m.number/stride < rareHits {
		words = rareWord + " "
	}
	if m.mentioned >= 0 {
		words += "@" + h.site.team[m.mentioned].Handle + " "
	}
	return words
}

// view is m as the API shows it.
func (h *history) view(m seededMessage) api.Message {
	t := h.state.threads[m.thread]
	view := api.Message{
		ID:            h.id(m.number, messageID),
		ClientMsgID:   h.id(m.number, clientMessageID),
		ThreadID:      t.id,
		ChannelID:     t.channel,
		ThreadSeq:     m.seq,
		Author:        h.site.team[m.author].PrincipalRef,
		Origin:        api.OriginHuman,
		Kind:          api.MessageKindText,
		ContentMd:     h.lead(m) + texts()[m.text],
		ContentFormat: 1,
		Version:       1,
		CreatedAt:     h.timeOf(m.number),
	}
	if m.mentioned >= 0 {
		view.MentionIDs = []ids.ID{h.site.team[m.mentioned].ID}
	}
	return view
}
