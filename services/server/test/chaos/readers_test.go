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

// errResync stands for the frame resync_required.
var errResync = errors.New("told to resync")

// reader follows the log for Sam.
type reader struct {
	*team
	name   string
	epoch  client.ID
	cursor int64
}

func (m *team) newReader(name string) *reader {
	r := &reader{team: m, name: name}
	r.begin(m.start)
	return r
}

func (r *reader) begin(snapshot client.Snapshot) {
	r.epoch, r.cursor = snapshot.SyncEpoch, snapshot.HeadSeq
	r.record.note(func() {
		r.record.segments[r.name] = append(r.record.segments[r.name], segment{epoch: r.epoch, from: r.cursor})
	})
}

// resync does as it is told. The rules judge whether there was a reason.
func (r *reader) resync(ctx context.Context) {
	if snapshot, ok := persist(ctx, r.record, "load the snapshot", func() (client.Snapshot, error) {
		return client.OK(r.sam.GetSnapshotWithResponse(ctx))
	}); ok {
		r.begin(snapshot)
	}
}

// saw keeps whatever comes, so that a repeated event shows like a lost one.
func (r *reader) saw(event client.Event) {
	r.record.note(func() {
		segments := r.record.segments[r.name]
		last := &segments[len(segments)-1]
		last.events = append(last.events, seenEvent{event.Seq, event.ID})
	})
}

func (r *reader) followPages(ctx context.Context) {
	for rest(ctx, poll) {
		params := &client.ListEventsParams{After: &r.cursor, Epoch: &r.epoch, Limit: new(200)}
		page, err := client.OK(r.sam.ListEventsWithResponse(ctx, params))
		switch {
		case err == nil:
			for _, event := range page.Events {
				r.saw(event)
			}
			r.cursor = page.NextCursor
		case client.Is(err, "resync_required"):
			r.resync(ctx)
		case !later(err):
			r.record.refused("list events", err)
			return
		}
	}
}

// followSocket connects again and again, to whichever node the relay picks.
func (r *reader) followSocket(ctx context.Context) {
	for rest(ctx, poll) {
		if err := r.readSocket(ctx); errors.Is(err, errResync) {
			r.resync(ctx)
		} else if err != nil {
			r.record.refused(r.name, err)
			return
		}
	}
}

// readSocket returns an error only for what tells a client not to resume.
func (r *reader) readSocket(ctx context.Context) error {
	const closeRevoked = 4012
	url := fmt.Sprintf("%s/api/v1/gateway?after=%d&epoch=%s", r.sam.URL(), r.cursor, r.epoch)
	//nolint:bodyclose // The library closes it.
	conn, response, err := websocket.Dial(ctx, url,
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + r.samToken}}})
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
				r.saw(frame.D)
				r.cursor = frame.D.Seq
			}
		case client.GatewayOpCursor, client.GatewayOpCatchupComplete:
			r.cursor = frame.D.Seq
		case client.GatewayOpResyncRequired:
			return errResync
		}
	}
}
