package sync_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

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

// moment is who may read what after one step, as the test itself has kept track of it.
type moment struct {
	head      int64
	grants    map[[2]ids.ID]api.Grant // by reader and channel
	channelOf map[ids.ID]ids.ID
}

func (m moment) allows(readerID ids.ID, event api.Event) bool {
	channelID := event.Scope.ChannelID
	if event.Scope.ThreadID != ids.None {
		channelID = m.channelOf[event.Scope.ThreadID]
	}
	_, granted := m.grants[[2]ids.ID{readerID, channelID}]
	return granted || event.Type == "access.changed" && event.Resource.ID == readerID
}

// story takes random steps through two nodes.
type story struct {
	*h.World
	random   *rand.Rand
	nodes    []*h.Server
	readers  []*h.Client
	channels []api.Channel
	threads  []ids.ID // those that can move
	messages []api.Message
	now      moment
	history  []moment
	// begun counts the steps that have started, and end is the last seq once all are done.
	begun, end atomic.Int64
}

func (s *story) step() {
	r, owner := s.random, s.Owner.On(pick(s.random, s.nodes))
	channel, text := pick(r, s.channels), fmt.Sprint("text ", r.Int())
	if r.IntN(8) == 0 {
		text += strings.Repeat(" long", 1000)
	}
	var m api.Message
	if len(s.messages) > 0 {
		m = pick(r, s.messages)
	}
	switch n := r.IntN(100); {
	case n < 8 || len(s.threads) == 0:
		thread := owner.OpenThread(channel)
		s.threads, s.now.channelOf[thread.ID] = append(s.threads, thread.ID), channel.ID
		s.messages = append(s.messages, owner.Message(thread.ParentMessageID))
	case n < 35 || len(s.messages) == 0:
		s.messages = append(s.messages, owner.Say(pick(r, []ids.ID{channel.MainThreadID, pick(r, s.threads)}), text))
	case n < 47:
		owner.Patch(api.MessageEdit{ContentMd: text}, "/messages/%s", m.ID).OK()
	case n < 55:
		owner.Delete("/messages/%s", m.ID).OK()
		s.messages = slices.DeleteFunc(s.messages, func(other api.Message) bool { return other.ID == m.ID })
	case n < 65:
		owner.Do(pick(r, []string{"PUT", "PUT", "DELETE"}), nil, "/messages/%s/%s", m.ID, pick(r, []string{
			"pin", "reactions/👍",
		})).OK()
	case n < 69:
		owner.Post(nil, "/threads/%s/close", pick(r, s.threads)).OK()
	case n < 72:
		owner.Patch(h.Object{"topic": fmt.Sprint(r.Int())}, "/channels/%s", channel.ID).OK()
	case n < 88:
		id := pick(r, s.threads)
		owner.Post(api.ThreadMove{ChannelID: channel.ID}, "/threads/%s/move", id).OK()
		s.now.channelOf[id] = channel.ID
	default:
		s.toggle(owner, pick(r, s.readers[1:]), channel)
	}
}

func (s *story) toggle(owner, reader *h.Client, channel api.Channel) {
	key := [2]ids.ID{reader.ID, channel.ID}
	if grant, granted := s.now.grants[key]; granted {
		owner.Post(nil, "/grants/%s/revoke", grant.ID).OK()
		delete(s.now.grants, key)
	} else {
		s.now.grants[key] = h.Decode[api.Grant](owner.Post(h.GrantRequest(reader, channel, api.LevelRead), "/grants"))
	}
}

func (s *story) remember() {
	s.history = append(s.history, moment{s.Head(), maps.Clone(s.now.grants), maps.Clone(s.now.channelOf)})
}

// delivery is an event with the steps that had begun when its socket was opened and when it came.
type delivery struct {
	api.Event
	opened, received int64
}

// follow keeps a replica in step through ever new sockets, until the story has ended.
func (s *story) follow(c *h.Client, r *rand.Rand, state *replica, cursor int64) (deliveries []delivery) {
	for cursor < s.end.Load() {
		c = c.On(pick(r, s.nodes))
		opened := s.begun.Load()
		socket := c.Dial("after=%d", cursor)
		for frames := 1 + r.IntN(15); frames > 0 && cursor < s.end.Load(); frames-- {
			frame, err := socket.Try()
			require.NoError(s.T, err)
			if frame.Op != api.GatewayOpDispatch {
				require.GreaterOrEqual(s.T, frame.Position.Seq, cursor)
				cursor = frame.Position.Seq
				continue
			}
			require.Greater(s.T, frame.Event.Seq, cursor, "a repeat")
			deliveries, cursor = append(deliveries, delivery{frame.Event, opened, s.begun.Load()}), frame.Event.Seq
			state.apply(c, frame.Event)
		}
		_ = socket.CloseNow()
	}
	return deliveries
}

// hadRight reports whether the reader could read the event at some moment
// after both its commit and the opening of the socket, and before it came.
func (s *story) hadRight(readerID ids.ID, d delivery) bool {
	committed := slices.IndexFunc(s.history, func(m moment) bool { return m.head >= d.Seq })
	first := max(int64(committed), d.opened-1)
	return slices.ContainsFunc(s.history[first:d.received+1], func(m moment) bool {
		return m.allows(readerID, d.Event)
	})
}

func TestReconnectingClientsStayInStep(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := h.New(t, quickTicks, h.Configure(func(c *config.Config) { c.Sync.EventPayloadMaxBytes = 4096 }))
			s := &story{
				World:   w,
				random:  seeded(seed, 0),
				nodes:   []*h.Server{w.Server, w.Node()},
				readers: []*h.Client{w.Robin, w.AddUser("one"), w.AddUser("two"), w.AddUser("three")},
				channels: []api.Channel{
					w.Allgemein,
					w.Eskalation,
					w.AddChannel(api.ChannelCreate{Name: "Private", Private: true}),
				},
				now: moment{grants: map[[2]ids.ID]api.Grant{}, channelOf: map[ids.ID]ids.ID{}},
			}
			// The first reader keeps all channels throughout. The others begin with one each.
			for i, channel := range s.channels {
				s.now.channelOf[channel.MainThreadID] = channel.ID
				s.toggle(w.Owner, s.readers[0], channel)
				s.toggle(w.Owner, s.readers[i+1], channel)
			}
			s.remember()
			s.end.Store(math.MaxInt64)

			var following sync.WaitGroup
			defer following.Wait()
			replicas, deliveries := make([]replica, len(s.readers)), make([][]delivery, len(s.readers))
			for i, c := range s.readers {
				var cursor int64
				replicas[i], cursor = load(c)
				r := seeded(seed, s.random.Uint64())
				following.Go(func() { deliveries[i] = s.follow(c, r, &replicas[i], cursor) })
			}
			for range 120 {
				s.begun.Add(1)
				s.step()
				s.remember()
			}
			// One more event, so that a client that is waiting for a frame sees the end.
			s.end.Store(w.Head() + 1)
			s.begun.Add(1)
			w.Owner.Say(w.Main, "the end")
			s.remember()
			following.Wait()

			for i, c := range s.readers {
				shown, _ := load(c)
				assert.Equal(t, shown, replicas[i], c.Handle)
				require.NotEmpty(t, deliveries[i])
				for _, d := range deliveries[i] {
					assert.True(t, s.hadRight(c.ID, d), "%s got %s at %d", c.Handle, d.Type, d.Seq)
				}
			}
			var received []int64
			for _, d := range deliveries[0] {
				received = append(received, d.Seq)
			}
			assert.Equal(t, seqs(s.readers[0].Events(s.history[0].head)), received,
				"with lasting rights there is no gap")
		})
	}
}
