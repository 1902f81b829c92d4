package harness

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Text returns a request for a new message.
func Text(content string, fileIDs ...ids.ID) api.MessageCreate {
	return api.MessageCreate{ClientMsgID: ids.New(), ContentMd: content, AttachmentFileIDs: fileIDs}
}

// Send posts a request for a message.
func (c *Client) Send(threadID ids.ID, request any) *Response {
	return c.Post(request, "/threads/%s/messages", threadID)
}

// Say sends a new message and requires a 201.
func (c *Client) Say(threadID ids.ID, content string, fileIDs ...ids.ID) api.Message {
	c.Server.T.Helper()
	return Decode[api.Message](c.Send(threadID, Text(content, fileIDs...)).Is(http.StatusCreated))
}

// Message returns a message as it is now.
func (c *Client) Message(id ids.ID) api.Message {
	return Decode[api.Message](c.Get("/messages/%s", id))
}

// History returns all messages of a thread.
func (c *Client) History(threadID ids.ID) (messages []api.Message) {
	for after := int64(0); ; after = messages[len(messages)-1].ThreadSeq {
		page := Decode[api.MessagePage](c.Get("/threads/%s/messages?limit=200&after_seq=%d", threadID, after))
		if messages = append(messages, page.Items...); !page.HasMoreAfter {
			return messages
		}
	}
}

// OpenThread sends a message to a text channel and opens a thread under it.
func (c *Client) OpenThread(channel api.Channel) api.Thread {
	parent := c.Say(channel.MainThreadID, "A topic")
	return Decode[api.ThreadCreated](
		c.Post(api.ThreadCreate{ParentMessageID: parent.ID}, "/channels/%s/threads", channel.ID),
	).Thread
}

// Events returns all events after a seq that the client may read.
func (c *Client) Events(after int64) (events []api.Event) {
	for {
		page := Decode[api.EventPage](c.Get("/events?limit=200&after=%d", after))
		if events, after = append(events, page.Events...), page.NextCursor; after == page.HeadSeq {
			return events
		}
	}
}

// Types returns the type of each event.
func Types(events []api.Event) []string {
	types := []string{}
	for _, event := range events {
		types = append(types, string(event.Type))
	}
	return types
}

// Payload decodes the payload of an event.
func Payload[T any](event api.Event) (payload T) {
	if err := json.Unmarshal(event.Payload, &payload); err != nil {
		panic(err)
	}
	return payload
}

// Poll returns what waits for an agent right now, without acknowledging it.
func (c *Client) Poll() []api.Event {
	return Decode[api.EventPage](c.Get("/agents/me/consumers/test/events")).Events
}

// Run returns a run as it is now.
func (c *Client) Run(id ids.ID) api.Run { return Decode[api.Run](c.Get("/runs/%s", id)) }

// RunFor returns the newest run that a message has triggered.
func (c *Client) RunFor(messageID ids.ID) api.Run {
	c.Server.T.Helper()
	runs := Decode[api.RunList](c.Get("/runs?message_id=%s", messageID)).Items
	require.NotEmpty(c.Server.T, runs, "the message has no run")
	return runs[0]
}

// StartRun lets an agent receive and start a run, and returns the invocation token.
func (c *Client) StartRun(id ids.ID) (token string) {
	c.Server.T.Helper()
	for _, event := range c.Poll() {
		if event.Type == api.EventTypeAgentInvocation && event.Resource.ID == id {
			token = event.InvocationToken
		}
	}
	require.NotEmpty(c.Server.T, token, "the poll has no invocation of this run")
	c.Post(api.RunStart{InvocationToken: token}, "/runs/%s/start", id).OK()
	return token
}
