package chaos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	"example.com/bothy/services/server/client"
)

// A reader keeps whatever comes, so that a repeated event shows like a lost one.
func (r *record) saw(reader string, event client.Event) {
	r.note(func() { r.events[reader] = append(r.events[reader], seenEvent{event.Seq, event.ID}) })
}

func (m *team) followPages(ctx context.Context, reader string) {
	for cursor := m.record.from; rest(ctx, poll); {
		page, ok := persist(ctx, m.record, "list events", func() (client.EventPage, error) {
			return client.OK(m.sam.ListEventsWithResponse(ctx, &client.ListEventsParams{After: &cursor, Epoch: &m.epoch, Limit: new(200)}))
		})
		if !ok {
			return
		}
		for _, event := range page.Events {
			m.record.saw(reader, event)
		}
		cursor = page.NextCursor
	}
}

// followSocket connects again and again, to whichever node the proxy picks.
func (m *team) followSocket(ctx context.Context, reader string) {
	for cursor := m.record.from; rest(ctx, poll); {
		if err := m.readSocket(ctx, reader, &cursor); err != nil {
			m.record.refused(reader, err)
			return
		}
	}
}

// readSocket returns an error only for what tells a client not to resume.
func (m *team) readSocket(ctx context.Context, reader string, cursor *int64) error {
	const closeRevoked = 4012
	//nolint:bodyclose // The library closes it.
	conn, response, err := websocket.Dial(ctx, fmt.Sprintf("%s/api/v1/gateway?after=%d&epoch=%s", m.sam.URL(), *cursor, m.epoch),
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + m.samToken}}})
	if err != nil {
		if response != nil && response.StatusCode != http.StatusServiceUnavailable {
			return err
		}
		return nil
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for {
		_, data, err := conn.Read(ctx)
		if websocket.CloseStatus(err) == closeRevoked {
			return err
		} else if err != nil {
			return nil
		}
		// A position has a seq, like an event.
		var frame struct {
			Op client.GatewayOp
			D  client.Event
		}
		if err := json.Unmarshal(data, &frame); err != nil {
			return err
		}
		switch frame.Op {
		case client.GatewayOpDispatch:
			if frame.D.Seq > 0 { // Others are ephemeral.
				m.record.saw(reader, frame.D)
				*cursor = frame.D.Seq
			}
		case client.GatewayOpCursor, client.GatewayOpCatchupComplete:
			*cursor = frame.D.Seq
		case client.GatewayOpResyncRequired:
			return errors.New("told to resync")
		}
	}
}
