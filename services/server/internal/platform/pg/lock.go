package pg

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// lockRenewal is well below the least database.silence_timeout.
const lockRenewal = time.Second

// SessionLock is an advisory lock that outlasts transactions, on a connection of
// its own. Its process has to show a sign of life within the pool's SilenceTimeout,
// or the server takes the lock back. So a frozen holder does not block others for ever.
type SessionLock struct {
	mu   sync.Mutex
	conn *pgx.Conn

	released chan struct{}
	renewing sync.WaitGroup
}

// HoldLock calls take, which may wait for the lock for as long as it needs, and
// keeps the lock until Release. If the lock is lost earlier, it calls onLoss with the cause.
func HoldLock(
	ctx context.Context, pool *pgxpool.Pool, take func(context.Context, *pgx.Conn) error, onLoss func(error),
) (*SessionLock, error) {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	l := &SessionLock{conn: pooled.Hijack(), released: make(chan struct{})}
	_, err = l.conn.Exec(ctx, `
		SELECT set_config('lock_timeout', '0', false), set_config('statement_timeout', '0', false),
		       set_config('idle_session_timeout', current_setting('idle_in_transaction_session_timeout'), false)`)
	if err == nil {
		err = take(ctx, l.conn)
	}
	if err != nil {
		l.Release(ctx)
		return nil, err
	}
	l.renewing.Go(func() {
		for {
			select {
			case <-l.released:
				return
			case <-time.After(lockRenewal):
			}
			if err := l.Check(ctx); err != nil {
				onLoss(err)
				return
			}
		}
	})
	return l, nil
}

// Check fails unless the lock has been held without a break until now.
func (l *SessionLock) Check(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn.Ping(ctx)
}

// Release gives the lock up by ending its session.
func (l *SessionLock) Release(ctx context.Context) {
	close(l.released)
	l.renewing.Wait()
	_ = l.conn.Close(context.WithoutCancel(ctx)) // If the server does not hear of it, its time limit applies.
}
