package eventlog

import (
	"context"
	"sync"
	"time"

	"example.com/bothy/services/server/internal/kernel/txn"
)

// announceTimeout keeps a database that hangs from holding a connection, and with it a shutdown.
const announceTimeout = 5 * time.Second

// burst tracks postponed notifications. Its times are real, like the timer.
type burst struct {
	mu sync.Mutex
	// notified is when a unit last committed with a notification, and owedSince
	// when the first one after that committed without.
	notified, owedSince time.Time
	timer               *time.Timer
}

// quiet is set in a unit of work that has postponed its notification.
type quiet bool

// Unannounced is published by a unit of work that commits events without a
// notification, so that the readers in its own process need not wait for one.
type Unannounced struct{}

// announce makes the commit notify the listeners, unless the unit has postponed that.
func (l *Log) announce(ctx context.Context) error {
	if *txn.Local[quiet](ctx) {
		return txn.Publish(ctx, Unannounced{})
	}
	txn.AfterCommit(ctx, func(context.Context) {
		l.burst.mu.Lock()
		defer l.burst.mu.Unlock()
		l.burst.notified = time.Now()
	})
	return l.deferred.Announce(ctx)
}

// ShareNotification is PostponeNotification if another unit has notified within window.
func (l *Log) ShareNotification(ctx context.Context, window time.Duration) {
	l.burst.mu.Lock()
	recently := time.Since(l.burst.notified) < window
	l.burst.mu.Unlock()
	if recently {
		l.PostponeNotification(ctx, window)
	}
}

// PostponeNotification makes a unit of work commit without a notification, which
// would wake every listener of the database and slow whatever follows the commit.
// A later unit or a timer announces its events, within twice the window.
func (l *Log) PostponeNotification(ctx context.Context, window time.Duration) {
	*txn.Local[quiet](ctx) = true
	txn.AfterCommit(ctx, func(context.Context) {
		b, now := &l.burst, time.Now()
		b.mu.Lock()
		defer b.mu.Unlock()
		if !b.owedSince.After(b.notified) {
			b.owedSince = now
		}
		if b.timer == nil {
			b.timer = time.AfterFunc(window, l.announceOwed)
		} else if now.Sub(b.owedSince) <= window {
			b.timer.Reset(window)
		}
	})
}

// Flush sends a postponed notification now, for a process that is about to end.
func (l *Log) Flush() {
	l.burst.mu.Lock()
	pending := l.burst.timer != nil && l.burst.timer.Stop()
	l.burst.mu.Unlock()
	if pending {
		l.announceOwed()
	}
}

func (l *Log) announceOwed() {
	// First, so that a commit which the statement misses sets the timer again.
	l.burst.mu.Lock()
	l.burst.owedSince = time.Time{}
	l.burst.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), announceTimeout)
	defer cancel()
	_ = l.queries.Announce(ctx) // listeners also poll, so a failure only delays
}
