package sync_test

import (
	"maps"
	"net/http"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// replica is what a client holds that follows docs/api/sync.md.
type replica struct {
	Channels map[ids.ID]api.Channel
	Threads  map[ids.ID]api.Thread
	Messages map[ids.ID]api.Message
}

// fetch is a GET whose resource may have gone out of reach meanwhile.
func fetch[T any](c *h.Client, format string, args ...any) (value T, ok bool) {
	answer := c.Get(format, args...)
	if answer.Status == http.StatusNotFound {
		return value, false
	}
	return h.Decode[T](answer), true
}

// load returns all that REST shows a client, and the cursor that goes with it.
func load(c *h.Client) (replica, int64) {
	r, s := replica{map[ids.ID]api.Channel{}, map[ids.ID]api.Thread{}, map[ids.ID]api.Message{}}, snapshot(c)
	for _, channel := range s.Channels {
		r.Channels[channel.ID] = channel
		r.loadMessages(c, channel.MainThreadID)
		threads, _ := fetch[api.ThreadList](c, "/channels/%s/threads?limit=200", channel.ID)
		for _, thread := range threads.Items {
			r.putThread(thread)
			r.loadMessages(c, thread.ID)
		}
	}
	return r, s.HeadSeq
}

func (r replica) loadMessages(c *h.Client, threadID ids.ID) {
	page, _ := fetch[api.MessagePage](c, "/threads/%s/messages?limit=200", threadID)
	for _, m := range page.Items {
		r.putMessage(m)
	}
}

// putThread leaves out what a client derives from the messages.
func (r replica) putThread(thread api.Thread) {
	thread.LastSeq, thread.LastMessageAt = 0, api.Time{}
	r.Threads[thread.ID] = thread
}

// putMessage leaves out the one member that only REST fills.
func (r replica) putMessage(m api.Message) {
	m.MyReactions = nil
	r.Messages[m.ID] = m
}

func (r *replica) apply(c *h.Client, event api.Event) {
	id := event.Resource.ID
	m, held := r.Messages[id]
	switch event.Type {
	case "access.changed":
		*r, _ = load(c)
	case "channel.updated":
		channel := h.Payload[api.ChannelPayload](event).Channel
		channel.MyAccess = r.Channels[id].MyAccess
		r.Channels[id] = channel
	case "thread.created", "thread.updated", "thread.closed", "thread.reopened":
		r.putThread(h.Payload[api.ThreadPayload](event).Thread)
	case "thread.moved":
		r.putThread(h.Payload[api.ThreadPayload](event).Thread)
		r.loadMessages(c, id)
	case "thread.moved_out":
		delete(r.Threads, id)
		maps.DeleteFunc(r.Messages, func(_ ids.ID, m api.Message) bool { return m.ThreadID == id })
	case "message.created", "message.updated", "message.deleted":
		if m, held = message(event), true; event.Truncated {
			m, held = fetch[api.Message](c, "/messages/%s", id)
		}
		if held {
			r.putMessage(m)
		}
	case "reaction.added", "reaction.removed":
		if m.Reactions = h.Payload[api.ReactionPayload](event).Reactions; held {
			r.putMessage(m)
		}
	case "pin.added", "pin.removed":
		if m.Pinned = h.Payload[api.PinPayload](event).Pinned; held {
			r.putMessage(m)
		}
	}
}
