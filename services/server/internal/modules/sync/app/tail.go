package app

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/eventlog"
)

// Tail is the one reader of the log for all sockets of a process. It reads each
// event once, encodes it once, and queues it for the sockets that may have it.
type Tail struct {
	s    *Service
	wake chan struct{}
	// versions are the newest that the tail has read. versionsMu is locked while it checks the sockets under them.
	versions   authorize.Versions
	versionsMu sync.RWMutex
	// rechecked are the versions under which that last succeeded. Only Run uses them.
	rechecked authorize.Versions
	// lag is the age of the oldest event of the last round, once that was handed out.
	lag  atomic.Int64
	open sync.WaitGroup

	mu      sync.Mutex
	stopped bool
	// cursor is the seq up to which nothing needs handing out any more.
	cursor  int64
	sockets map[*socket]bool // true once it gets live events
	// signals wait for the next round.
	signals map[eventlog.Signal]struct{}
}

func newTail(s *Service) *Tail {
	return &Tail{
		s: s, wake: make(chan struct{}, 1), sockets: map[*socket]bool{}, signals: map[eventlog.Signal]struct{}{},
	}
}

// Wake makes the tail read the log soon. Without it, it does so every sync.tail_poll_interval.
func (t *Tail) Wake() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *Tail) onSignal(signal eventlog.Signal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.sockets) == 0 {
		return
	}
	if signal.Type != eventlog.Appended {
		t.signals[signal] = struct{}{}
	}
	t.Wake()
}

// Start finds the end of the log. It must return before the first request.
func (t *Tail) Start(ctx context.Context) error {
	head, err := t.s.Events.Head(ctx)
	if err != nil {
		return err
	}
	t.cursor = head.Seq
	return t.registerGauges()
}

// Run follows the log until ctx ends. Then it tells the sockets to reconnect.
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
	t.stopped = true
	sockets := slices.Collect(maps.Keys(t.sockets))
	t.mu.Unlock()
	for _, c := range sockets {
		c.close(closeRestarting)
		// A peer that does not read must not hold up the shutdown.
		defer time.AfterFunc(t.s.Config.HTTP.ShutdownGrace, func() { _ = c.conn.CloseNow() }).Stop()
	}
	t.open.Wait()
}

// round hands out the next page of events, and then the signals that have come.
func (t *Tail) round(ctx context.Context, tick bool) error {
	ctx, cancel := context.WithTimeout(withPin(ctx), t.s.Config.HTTP.RequestTimeout)
	defer cancel()
	t.mu.Lock()
	after, idle := t.cursor, len(t.sockets) == 0
	t.mu.Unlock()
	if idle {
		t.noteLag(nil)
		return nil
	}
	r := eventlog.Range{After: after, UpTo: math.MaxInt64, Limit: pageEvents}
	page, err := t.s.Events.Read(ctx, r, t.s.refreshPin)
	if err != nil {
		return err
	}
	// This is readPage with the sockets rechecked in between, so that the recheck overlaps the wait for the leases.
	if err := t.adopt(ctx); err != nil {
		return err
	}
	t.s.Permissions.AwaitLeases()
	t.rewind(after, page.Head)
	if page.Reached < page.End {
		t.Wake()
	}

	live, signals := t.advance(page.Reached)
	frames := make([]frame, len(page.Records))
	for i := range page.Records {
		frames[i].record = &page.Records[i]
	}
	for _, c := range live {
		if c.canFollow(page.Head) {
			c.offer(ctx, frames)
			c.passed(page.Reached, tick)
		}
	}
	t.noteLag(page.Records)
	return t.relay(ctx, signals, live, tick)
}

// advance moves the cursor. It returns the sockets that are owed the events up to there, and takes the signals.
func (t *Tail) advance(reached int64) (live []*socket, signals []eventlog.Signal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cursor = max(t.cursor, reached)
	for c, isLive := range t.sockets {
		if isLive {
			live = append(live, c)
		}
	}
	signals = slices.Collect(maps.Keys(t.signals))
	clear(t.signals)
	return live, signals
}

// rewind moves the cursor back if the database has gone back in time. That shows
// in a head that lies before an earlier position of the cursor.
func (t *Tail) rewind(earlier int64, head eventlog.Head) {
	if head.Seq < earlier {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.cursor = min(t.cursor, head.Seq)
	}
}

// head returns the end of the log for a new socket.
func (t *Tail) head(ctx context.Context) (eventlog.Head, error) {
	t.mu.Lock()
	earlier := t.cursor
	t.mu.Unlock()
	head, err := t.s.Events.Head(ctx)
	if err == nil {
		t.rewind(earlier, head)
	}
	return head, err
}

// join registers a socket that has just read that head, unless the tail has stopped.
func (t *Tail) join(c *socket, head int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return false
	}
	if len(t.sockets) == 0 {
		// A tail without sockets reads nothing, so it skips what it has missed and looks for more.
		t.cursor = max(t.cursor, head)
		t.Wake()
	}
	t.sockets[c] = false
	t.open.Add(1)
	return true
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
	live = t.cursor-reached <= pageEvents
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
