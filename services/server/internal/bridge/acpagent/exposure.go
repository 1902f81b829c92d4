package acpagent

import (
	"context"
	"slices"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/bridge/conversation"
)

// historyPage is the largest page of messages that a server gives by default. One that allows less gives less.
const historyPage = 200

// exposure is what a session may have learned from Bothy, by ids alone.
//
// A session remembers, and nothing can be taken out of its memory. So before each run the bridge compares this
// record with the present, and gives the session up if it could repeat what the new run may not see.
type exposure struct {
	// Channels are those that its runs could read.
	Channels []client.ID `json:"channels"`
	// Messages holds the client_msg_id of each message that it was given or wrote. A reply has one before it exists.
	Messages map[client.ID]bool `json:"messages"`
	// Spans says, by thread, where those messages lie.
	Spans map[client.ID]span `json:"spans"`
}

// span is a range of thread_seq, with both ends.
type span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// readableChannels returns the channels that the token of a run can read.
func readableChannels(ctx context.Context, task *client.Task) ([]client.ID, error) {
	places, err := task.API.Places(ctx)
	channels := []client.ID{task.Run.ChannelID}
	for _, place := range places {
		if place.IsChannel() && place.Channel.ID != task.Run.ChannelID {
			channels = append(channels, place.Channel.ID)
		}
	}
	return channels, err
}

// add records that the session gets a run, whose token reads those channels.
func (e *exposure) add(task *client.Task, readable []client.ID) {
	if e.Messages == nil {
		e.Messages, e.Spans = map[client.ID]bool{}, map[client.ID]span{}
	}
	e.Channels = readable // A session that is kept had none beyond these.
	e.Messages[task.ReplyClientMsgID] = true
	for _, m := range conversation.Messages(task.Context) {
		e.Messages[m.ClientMsgID] = true
		s, known := e.Spans[m.ThreadID]
		if !known {
			s.First = m.ThreadSeq
		}
		e.Spans[m.ThreadID] = span{First: min(s.First, m.ThreadSeq), Last: max(s.Last, m.ThreadSeq)}
	}
}

// conflict returns why the session must not serve a run whose token reads those channels, or "" if it may.
func (e *exposure) conflict(ctx context.Context, task *client.Task, readable []client.ID) (string, error) {
	if len(e.Channels) == 0 {
		return "the earlier one is from a version that did not record what it could read", nil
	}
	if slices.ContainsFunc(e.Channels, func(id client.ID) bool { return !slices.Contains(readable, id) }) {
		return "the earlier one could read more than this run may", nil
	}
	// The session's replies follow all that it was given, so its own thread is read to the end.
	deleted, err := e.hasDeleted(ctx, task.API, task.Run.ThreadID, span{First: e.Spans[task.Run.ThreadID].First})
	for threadID, s := range e.Spans {
		if threadID != task.Run.ThreadID && !deleted && err == nil {
			deleted, err = e.hasDeleted(ctx, task.API, threadID, s)
		}
	}
	if deleted {
		return "the earlier one knew a message that has been deleted", nil
	}
	return "", err
}

// hasDeleted reports whether a message that the session knows in a span is gone. A zero s.Last means no end.
func (e *exposure) hasDeleted(ctx context.Context, api *client.Conn, threadID client.ID, s span) (bool, error) {
	for after := max(s.First-1, 0); s.Last == 0 || after < s.Last; {
		params := &client.ListThreadMessagesParams{AfterSeq: &after, Limit: new(historyPage)}
		page, err := client.OK(api.ListThreadMessagesWithResponse(ctx, threadID, params))
		if err != nil {
			return client.Is(err, "not_found"), err
		}
		// A thread has no gaps, so retention has removed what is missing at its beginning.
		if s.First > after && (len(page.Items) == 0 || page.Items[0].ThreadSeq > s.First) {
			return true, nil
		}
		for _, m := range page.Items {
			if !m.DeletedAt.IsZero() && e.Messages[m.ClientMsgID] {
				return true, nil
			}
			after = m.ThreadSeq
		}
		if !page.HasMoreAfter {
			break
		}
	}
	return false, nil
}
