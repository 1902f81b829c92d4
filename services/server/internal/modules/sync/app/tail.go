package app

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
)

// Channels are the PostgreSQL channels whose notifications belong in Tail.Notify.
var Channels = []string{eventlog.Channel, eventlog.SignalChannel, authorize.VersionChannel}

// Tail is the one reader of the log in a process. It reads each event once,
// encodes it once, hands it to the sockets and wakes the long polls.
type Tail struct {
	s       *Service
	wake    chan struct{}
	stopped chan struct{}
	// version is the newest permission version that the tail has seen.
	version atomic.Int64
	// lag is the age of the oldest event of the last round, once that was handed out.
	lag  atomic.Int64
	open sync.WaitGroup

	mu sync.Mutex
	// cursor is the last event that needs no more handing out.
	cursor  int64
	sockets map[*socket]bool // true once it gets live events
	polls   map[chan struct{}]ids.ID
	signals map[eventlog.Signal]struct{}
}

func newTail(s *Service) *Tail {
	return &Tail{
		s: s, wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		sockets: map[*socket]bool{}, polls: map[chan struct{}]ids.ID{}, signals: map[eventlog.Signal]struct{}{},
	}
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Notify takes a notification from PostgreSQL. Losing one only delays events
// until the next sync.tail_poll_interval.
func (t *Tail) Notify(channel, payload string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.sockets) == 0 && len(t.polls) == 0 {
		if seq, err := strconv.ParseInt(payload, 10, 64); err == nil && channel == eventlog.Channel {
			t.cursor = max(t.cursor, seq) // nobody listens, so nothing is read
		}
		return
	}
	var signal eventlog.Signal
	if channel == eventlog.SignalChannel && json.Unmarshal([]byte(payload), &signal) == nil {
		t.signals[signal] = struct{}{}
	}
	nudge(t.wake)
}

// OnUnannounced serves the sockets of this process at the commit. Its polls have OnAgentTold.
func (t *Tail) OnUnannounced(ctx context.Context, _ eventlog.Unannounced) error {
	txn.AfterCommit(ctx, func(context.Context) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.sockets) > 0 {
			nudge(t.wake)
		}
	})
	return nil
}

// Start finds the end of the log. It must return before the first request.
func (t *Tail) Start(ctx context.Context) error {
	head, err := t.s.Events.Head(ctx)
	t.cursor = head.Seq
	return cmp.Or(err, t.registerGauges())
}

// Run follows the log until ctx ends. Then it ends the long polls and tells the sockets to reconnect.
func (t *Tail) Run(ctx context.Context) {
	ticker := time.NewTicker(t.s.Config.Sync.TailPollInterval)
	defer ticker.Stop()
	for failing := false; ; {
		tick := false
		select {
		case <-t.wake:
		case <-ticker.C:
			tick = true
		case <-ctx.Done():
			t.stop()
			return
		}
		err := t.round(ctx, tick)
		if err != nil && !failing && ctx.Err() == nil {
			t.s.Logger.WarnContext(ctx, "cannot follow the event log; trying again", "error", err)
		}
		failing = err != nil
	}
}

func (t *Tail) stop() {
	t.mu.Lock()
	close(t.stopped)
	sockets := slices.Collect(maps.Keys(t.sockets))
	t.mu.Unlock()
	for _, c := range sockets {
		c.close(closeRestarting)
		// A peer that does not read must not hold up the shutdown.
		defer time.AfterFunc(t.s.Config.HTTP.ShutdownGrace, func() { _ = c.conn.CloseNow() }).Stop()
	}
	t.open.Wait()
}

func (t *Tail) round(ctx context.Context, tick bool) error {
	ctx, cancel := context.WithTimeout(ctx, t.s.Config.HTTP.RequestTimeout)
	defer cancel()
	t.mu.Lock()
	after, idle := t.cursor, len(t.sockets) == 0 && len(t.polls) == 0
	t.mu.Unlock()
	if idle {
		t.noteLag(nil)
		return nil
	}
	var records []eventlog.Record
	var version int64
	var head eventlog.Head
	if err := t.s.DB.Together(ctx, func(ctx context.Context) (err error) {
		records, err = t.s.Events.Read(ctx, eventlog.Range{After: after, UpTo: math.MaxInt64, Limit: batchEvents})
		return err
	}, func(ctx context.Context) (err error) {
		// After the events, so that every revocation before them is known.
		version, err = t.s.Permissions.Read(ctx)
		return err
	}, func(ctx context.Context) (err error) {
		// Also after the events, so that they belong to this epoch or to one that has ended.
		head, err = t.head(ctx)
		return err
	}); err != nil {
		return err
	}
	if len(records) == batchEvents {
		nudge(t.wake)
	}
	for _, record := range records {
		if record.Receive == authorize.AgentEventsConsume {
			t.wakePollsOf(record.Audience)
		}
	}
	ctx = authorize.WithVersion(ctx, version)
	rightsChanged := t.version.Swap(version) != version

	t.mu.Lock()
	if len(records) > 0 {
		t.cursor = max(t.cursor, records[len(records)-1].Seq)
	}
	var live []*socket
	for c, isLive := range t.sockets {
		if isLive {
			live = append(live, c)
		}
	}
	signals := slices.Collect(maps.Keys(t.signals))
	clear(t.signals)
	t.mu.Unlock()
	if rightsChanged {
		t.wakeAllPolls()
	}

	frames := make([]frame, len(records))
	for i := range records {
		frames[i].record = &records[i]
	}
	for _, c := range live {
		if c.epoch != head.Epoch {
			c.resync(head)
			continue
		}
		c.offer(ctx, frames, rightsChanged || tick, tick)
	}
	t.noteLag(records)
	return t.relay(ctx, signals, live)
}

// head returns the end of the log, and moves the cursor back to it if the database has gone back in time.
func (t *Tail) head(ctx context.Context) (eventlog.Head, error) {
	before := t.position()
	head, err := t.s.Events.Head(ctx)
	if err == nil && head.Seq < before {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.cursor = min(t.cursor, head.Seq)
	}
	return head, err
}

func (t *Tail) position() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cursor
}

// await returns a channel that is nudged when there may be work for an agent.
func (t *Tail) await(agentID ids.ID) (woken <-chan struct{}, stop func()) {
	c := make(chan struct{}, 1)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.polls[c] = agentID
	return c, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.polls, c)
	}
}

// awaited reports whether a poll of the agent is waiting in this process.
func (t *Tail) awaited(agentID ids.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(t.polls)), agentID)
}

func (t *Tail) wakePollsOf(agentID ids.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c, polling := range t.polls {
		if polling == agentID {
			nudge(c)
		}
	}
}

// wakeAllPolls lets each poll find out whether its token is still valid.
func (t *Tail) wakeAllPolls() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.polls {
		nudge(c)
	}
}

// join registers a socket, unless the tail has stopped.
func (t *Tail) join(c *socket) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case <-t.stopped:
		return false
	default:
		t.sockets[c] = false
		t.open.Add(1)
		return true
	}
}

func (t *Tail) leave(c *socket) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.sockets, c)
	t.open.Done()
}

// goLive returns the tail's cursor. If the socket has come near enough to
// that, it is offered every later event from now on.
func (t *Tail) goLive(c *socket, reached int64) (cursor int64, live bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	live = t.cursor-reached <= batchEvents
	if _, joined := t.sockets[c]; joined {
		t.sockets[c] = live
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A client that comes from another node can be ahead of this tail.
	c.checked = max(reached, t.cursor)
	c.told = c.checked
	return t.cursor, live
}
