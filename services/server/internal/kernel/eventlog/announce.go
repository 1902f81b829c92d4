package eventlog

import (
	"context"
	"sync"
	"time"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// burst is the state of ShareNotification.
type burst struct {
	mu sync.Mutex
	// notified is when a unit last committed with a notification. It is real time, like the timer.
	notified time.Time
	// ended announces the last commits once no more follow.
	ended *time.Timer
}

type quietKey struct{}

// Unannounced is published by a unit of work that commits events without a
// notification, so that the readers in its own process need not wait for one.
type Unannounced struct{}

// announce makes the commit notify the listeners, unless the unit shares a notification.
func (l *Log) announce(ctx context.Context) error {
	if *txn.Local[bool](ctx, quietKey{}) {
		return txn.Publish(ctx, Unannounced{})
	}
	txn.AfterCommit(ctx, func(context.Context) {
		l.burst.mu.Lock()
		defer l.burst.mu.Unlock()
		l.burst.notified = time.Now()
	})
	return l.deferred.Announce(ctx)
}

// ShareNotification makes a unit of work commit without a notification if another
// unit has sent one within window. Its events are then announced by a later
// one, or by a timer, within twice that time. A notification wakes every listener
// of the database, which in a burst would slow each commit.
func (l *Log) ShareNotification(ctx context.Context, window time.Duration) {
	b := &l.burst
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.notified) >= window {
		return
	}
	*txn.Local[bool](ctx, quietKey{}) = true
	txn.AfterCommit(ctx, func(context.Context) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.ended == nil {
			// Listeners also poll, so a failure only delays.
			b.ended = time.AfterFunc(window, func() { _ = l.queries.Announce(context.Background()) })
		}
		b.ended.Reset(window)
	})
}
