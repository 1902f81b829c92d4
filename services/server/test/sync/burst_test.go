package sync_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func burstWindow(d time.Duration) h.Option {
	return h.Configure(func(c *config.Config) { c.Sync.BurstWindow = d })
}

// assertEachSendArrives waits for each message before it sends the next, so that none rides on a later one.
func assertEachSendArrives(t *testing.T, w *h.World, socket *h.Socket) {
	t.Helper()
	for _, text := range []string{"one", "two", "three"} {
		w.Alex.Say(w.Main, text)
		events := socket.Until("message.created")
		assert.Equal(t, text, message(events[len(events)-1]).ContentMd)
	}
}

func TestABurstReachesItsOwnNodeWithoutANotification(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified, burstWindow(time.Hour))
	assertEachSendArrives(t, w, w.Sam.Listen())
}

func TestTheEndOfABurstReachesAnotherNode(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified, burstWindow(300*time.Millisecond))
	assertEachSendArrives(t, w, w.Sam.On(w.Node()).Listen())
}

func TestANodeThatStopsAnnouncesTheEndOfItsBurst(t *testing.T) {
	t.Parallel()
	w := h.New(t, onlyNotified, burstWindow(time.Hour))
	socket, stopping := w.Sam.Listen(), w.Node()
	w.Alex.On(stopping).Say(w.Main, "notifies")
	socket.Until("message.created")
	last := w.Alex.On(stopping).Say(w.Main, "waits for a later notification")
	stopping.Stop()
	events := socket.Until("message.created")
	assert.Equal(t, last.ID, message(events[len(events)-1]).ID)
}

func TestManyEventsOfOneUnitKeepTheirOrder(t *testing.T) {
	t.Parallel()
	s := h.NewServer(t)
	head := s.Head()
	require.NoError(t, s.DB.Run(t.Context(), func(ctx context.Context) error {
		for version := range int64(600) {
			require.NoError(t, s.Events.Append(ctx, eventlog.Event{
				Type:     api.EventTypeUserUpdated,
				Resource: api.EventResource{Kind: "test", ID: ids.New(), Version: version + 1},
				Receive:  authorize.EventsRead, Payload: h.Object{},
			}))
		}
		return nil
	}))
	assert.Equal(t, head+600, s.Head())
	assert.Equal(t, 600, s.Count("event_log WHERE seq - resource_version = $1", head))
}
