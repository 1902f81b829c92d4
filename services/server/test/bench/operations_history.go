package main

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

const (
	// rareWord is in the first rareHits messages.
	rareWord = "quixotic"
	rareHits = 5
	// commonestWord is in most texts, but never before commonWord.
	commonestWord = "babe"
	// A fifth of the messages are replies, in threads of this length.
	repliesPerThread = 20
	// The last quietRooms channels and the last person have the first earliest messages, all with commonWord. After the
	// oldest tenth of the history they fall silent, and nobody attaches a file any more.
	quietRooms, earliest = 2, 100
	// historyLength lies within the time for which events are kept.
	historyLength = 20 * 24 * time.Hour
)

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
	hasFiles  bool
}

// history is the made-up past of a site, the same for each site of one size.
type history struct {
	site *site
	// threads starts with the main thread of each channel.
	threads  []seededThread
	messages []seededMessage
	began    time.Time
	// eventsBefore is the seq after which each message has one event.
	eventsBefore int64
}

func newHistory(ctx context.Context, s *site) (*history, error) {
	h := &history{site: s, began: time.Now().Add(-historyLength - time.Hour).Truncate(time.Second).UTC()}
	for _, room := range s.rooms {
		h.threads = append(h.threads, seededThread{id: room.MainThreadID, channel: room.ID})
	}
	random := seeded()
	for n := range s.messages {
		h.add(h.makeUp(n, random))
	}
	return h, s.db.QueryRow(ctx, `SELECT last_seq FROM event_counter`).Scan(&h.eventsBefore)
}

// makeUp chooses the channel, the author and the content of message n.
func (h *history) makeUp(n int, random *rand.Rand) seededMessage {
	channels, people := len(h.site.rooms), len(h.site.team)
	old := n < h.site.messages/10
	if !old {
		channels, people = channels-quietRooms, people-1
	}
	// The first channel and the first person get a fifth on top, so that what one of them holds grows too.
	pick := func(count int) int { return random.IntN(count) * min(random.IntN(5), 1) }
	m := seededMessage{
		number: n, thread: pick(channels), author: pick(people), text: random.IntN(len(texts())),
		mentioned: -1, hasFiles: old && n%10 == 0,
	}
	if n < earliest {
		m.thread, m.author, m.text = channels-1-n/10%quietRooms, people-1, 10*n
	}
	if n%10 == 1 {
		m.mentioned = pick(people)
	}
	return m
}

// add appends m to the main thread of its channel, or as a reply to the newest other thread.
func (h *history) add(m seededMessage) {
	if m.number%(5*repliesPerThread) == 0 {
		h.threads = append(h.threads, seededThread{
			id: h.id(m.number, threadID), channel: h.threads[m.thread].channel, parent: m.number,
		})
	}
	if m.number%5 == 4 {
		m.thread = len(h.threads) - 1
	}
	t := &h.threads[m.thread]
	t.lastSeq, t.last = t.lastSeq+1, m.number
	m.seq = t.lastSeq
	h.messages = append(h.messages, m)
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
	if m.number < rareHits {
		words = rareWord + " "
	}
	if m.mentioned >= 0 {
		words += "@" + h.site.team[m.mentioned].Handle + " "
	}
	return words
}

// view is m as the API shows it.
func (h *history) view(m seededMessage) api.Message {
	t := h.threads[m.thread]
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
