package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const relistenDelay = time.Second

// Listen calls notify for each notification on the channels until ctx ends. It
// uses a connection of its own and replaces one that breaks. What is sent
// meanwhile is lost, so once it listens it calls notify with empty arguments.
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
	for _, channel := range channels {
		if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{channel}.Sanitize()); err != nil {
			return
		}
	}
	notify("", "")
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		notify(notification.Channel, notification.Payload)
	}
}
