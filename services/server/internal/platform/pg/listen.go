package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	relistenDelay = time.Second
	// A listener only waits, so it has to ask to find out that its connection has gone silent.
	listenerPingInterval = 5 * time.Second
	// listenerIdleLimit lets the server drop the listener of a frozen process,
	// for which it would otherwise have to keep every notification.
	listenerIdleLimit = time.Minute
)

// Listen calls notify for each notification on the channels until ctx ends. It
// uses a connection of its own and replaces one that breaks or goes silent.
// What is sent meanwhile is lost, so once it listens it calls notify with empty arguments.
func Listen(ctx context.Context, pool *pgxpool.Pool, channels []string, notify func(channel, payload string)) {
	for ctx.Err() == nil {
		listen(ctx, pool, channels, notify)
		select {
		case <-ctx.Done():
		case <-time.After(relistenDelay):
		}
	}
}

// listen reports no error: whoever queries the database will report that it is away.
func listen(ctx context.Context, pool *pgxpool.Pool, channels []string, notify func(channel, payload string)) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer func() { _ = conn.Close(ctx) }()
	setup := "SET idle_session_timeout = " + milliseconds(listenerIdleLimit)
	for _, channel := range channels {
		setup = "LISTEN " + pgx.Identifier{channel}.Sanitize() + "; " + setup
	}
	if _, err := conn.Exec(ctx, setup); err != nil {
		return
	}
	notify("", "")
	for forward(ctx, conn, notify) {
		if conn.Ping(ctx) != nil {
			return
		}
	}
}

// forward passes on notifications until a ping is due, and reports whether the connection has lasted.
func forward(ctx context.Context, conn *pgx.Conn, notify func(channel, payload string)) bool {
	untilPing, cancel := context.WithTimeout(ctx, listenerPingInterval)
	defer cancel()
	for {
		notification, err := conn.WaitForNotification(untilPing)
		if err != nil {
			return !conn.IsClosed()
		}
		notify(notification.Channel, notification.Payload)
	}
}
