package inbox_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

//nolint:gosec // Repeatable on purpose.
func seeded(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

// held is what a device holds.
type held struct {
	Messages   map[ids.ID]string
	Drafts     map[ids.ID]string
	ReadStates map[ids.ID]api.ReadState
}

// device is a client that does what docs/api/sync.md says, and knows nothing of compaction.
type device struct {
	held
	client *h.Client
	cursor int64
}

func newDevice(c *h.Client) *device {
	snapshot := h.Decode[api.Snapshot](c.Get("/sync/snapshot"))
	d := &device{
		client: c, cursor: snapshot.HeadSeq,
		held: held{map[ids.ID]string{}, map[ids.ID]string{}, map[ids.ID]api.ReadState{}},
	}
	for _, draft := range snapshot.Drafts {
		d.Drafts[draft.ThreadID] = draft.ContentMd
	}
	for _, state := range snapshot.ReadStates {
		d.ReadStates[state.ThreadID] = state
		for _, m := range h.Decode[api.MessagePage](c.Get("/threads/%s/messages?limit=200", state.ThreadID)).Items {
			d.Messages[m.ID] = m.ContentMd
		}
	}
	return d
}

func (d *device) apply(event api.Event) {
	require.Greater(d.client.Server.T, event.Seq, d.cursor, "events come once and in order")
	d.cursor = event.Seq
	switch event.Type {
	case api.EventTypeMessageCreated:
		d.addMessage(h.Payload[api.MessagePayload](event).Message)
	case api.EventTypeReadStateUpdated:
		state := h.Payload[api.ReadStatePayload](event).ReadState
		d.ReadStates[state.ThreadID] = state
	case api.EventTypeDraftDeleted:
		delete(d.Drafts, h.Payload[api.DraftPayload](event).Draft.ThreadID)
	case api.EventTypeDraftUpdated:
		changed := []api.Draft{h.Payload[api.DraftPayload](event).Draft}
		if event.Truncated {
			changed = drafts(d.client)
		}
		for _, draft := range changed {
			d.Drafts[draft.ThreadID] = draft.ContentMd
		}
	}
}

func (d *device) addMessage(m api.Message) {
	d.Messages[m.ID] = m.ContentMd
	state := d.ReadStates[m.ThreadID]
	if m.ThreadSeq <= state.LastSeq {
		return
	}
	if state.LastSeq = m.ThreadSeq; m.Author.ID != d.client.ID {
		state.UnreadCount++
		if slices.Contains(m.MentionIDs, d.client.ID) {
			state.MentionCount++
		}
	}
	d.ReadStates[m.ThreadID] = state
}

// poll reads one small page.
func (d *device) poll(r *rand.Rand, node *h.Server, _ *atomic.Int64) {
	page := h.Decode[api.EventPage](d.client.On(node).Get("/events?after=%d&limit=%d", d.cursor, 1+r.IntN(4)))
	for _, event := range page.Events {
		d.apply(event)
	}
	d.cursor = page.NextCursor
}

// listen reads a few frames from a new socket, and drops it.
func (d *device) listen(r *rand.Rand, node *h.Server, end *atomic.Int64) {
	socket := d.client.On(node).Dial("after=%d", d.cursor)
	defer func() { _ = socket.CloseNow() }()
	for frames := 2 + r.IntN(30); frames > 0 && d.cursor < end.Load(); frames-- {
		frame, err := socket.Try()
		require.NoError(node.T, err)
		if frame.Op == api.GatewayOpDispatch {
			d.apply(frame.Event)
		} else {
			d.cursor = frame.Position.Seq
		}
	}
}

// act does one random thing in a thread.
func act(r *rand.Rand, c *h.Client, threadID ids.ID) {
	switch n := r.IntN(100); {
	case n < 5:
		putDraft(c, threadID, fmt.Sprint(r.Int(), strings.Repeat(" long", 1000)))
	case n < 30:
		putDraft(c, threadID, fmt.Sprint("draft ", r.Int()))
	case n < 40:
		c.Delete("/threads/%s/draft", threadID).OK()
	case n < 65:
		request := h.Text(pick(r, []string{"hello", "hello @sam"}))
		request.ClearDraft = r.IntN(2) == 0
		c.Send(threadID, request).OK()
	default:
		c.Put(api.ReadStatePut{LastReadSeq: r.Int64N(25), MarkUnread: n > 88}, "/threads/%s/read-state", threadID).OK()
	}
}

func TestEveryDeviceEndsWithTheRightState(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := h.New(t, h.Configure(func(c *config.Config) {
				c.Sync.EventPayloadMaxBytes, c.Sync.TailPollInterval = 4096, 20*time.Millisecond
			}))
			w.Grant(w.Sam, w.Support, api.LevelWrite)
			nodes, threads := []*h.Server{w.Server, w.Node()}, []ids.ID{w.Main, w.Eskalation.MainThreadID}
			var end atomic.Int64
			end.Store(math.MaxInt64)

			var writers, followers sync.WaitGroup
			defer followers.Wait()
			away, devices := newDevice(w.Sam), []*device{newDevice(w.Sam), newDevice(w.Sam)}
			for i, follow := range []func(*rand.Rand, *h.Server, *atomic.Int64){devices[0].poll, devices[1].listen} {
				r := seeded(seed, uint64(i))
				followers.Go(func() {
					for devices[i].cursor < end.Load() {
						follow(r, pick(r, nodes), &end)
					}
				})
			}
			for i, c := range []*h.Client{w.Sam, w.Sam, w.Sam, w.Owner} {
				r := seeded(seed, uint64(10+i))
				writers.Go(func() {
					for range 40 {
						act(r, c.On(pick(r, nodes)), pick(r, threads))
					}
				})
			}
			writers.Wait()
			// One more event, so that a device that is waiting for a frame sees the end.
			end.Store(w.Head() + 1)
			w.Owner.Say(w.Main, "the end")
			followers.Wait()
			for r := seeded(seed, 20); away.cursor < end.Load(); {
				away.listen(r, w.Server, &end)
			}

			want := newDevice(w.Sam).held
			assert.Equal(t, want, devices[0].held, "polling")
			assert.Equal(t, want, devices[1].held, "on sockets")
			assert.Equal(t, want, away.held, "away all the time")
		})
	}
}
