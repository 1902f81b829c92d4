package wire

import (
	"context"
	"errors"
	"time"

	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/txn"
	authzapp "example.com/bothy/services/server/internal/modules/authz/app"
	"example.com/bothy/services/server/internal/platform/pg"
)

// checksPerSilence is how often per database.silence_timeout the database is looked after.
const checksPerSilence = 3

// watchHistory says what the process does when the database may have gone back
// in time. Whatever a module remembers of the database, other than in an
// authorize.Cache, needs a function in forget.
func (a *App) watchHistory(version *authzapp.Version, forget ...func()) {
	a.Events.WatchHistory(func(ctx context.Context, d eventlog.Discontinuity) error {
		if err := version.OutdateCaches(ctx); err != nil {
			return err
		}
		for _, forget := range forget {
			forget()
		}
		if !d.EventsLost {
			return nil
		}
		interrupted, err := a.runs.InterruptAll(ctx)
		txn.AfterCommit(ctx, func(ctx context.Context) {
			a.Logger.WarnContext(
				ctx,
				"the database has lost committed changes, perhaps revocations too; clients resync",
				"interrupted_runs",
				interrupted,
			)
		})
		return err
	})
}

// ready returns why the process cannot serve, or nil.
func (a *App) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, a.Config.Database.ReadyTimeout)
	defer cancel()
	var readOnly bool
	if err := a.DB.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::bool`).Scan(&readOnly); err != nil {
		return err
	}
	if readOnly {
		return errors.New("the database is read-only")
	}
	return nil
}

// tendDatabase frees the locks of frozen processes, and notices a dump that is
// loaded under open connections, until ctx ends.
func (a *App) tendDatabase(ctx context.Context) {
	limit := a.Config.Database.SilenceTimeout
	ticker := time.NewTicker(limit / checksPerSilence)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		ended, err := pg.EndStalledSessions(ctx, a.pool, limit)
		if ended > 0 {
			a.Logger.WarnContext(ctx, "ended the transactions of a process that does not go on", "sessions", ended)
		}
		// Requests and /readyz report a database that is away.
		if err := errors.Join(err, a.DB.Recheck(ctx)); err != nil {
			a.Logger.DebugContext(ctx, "cannot look after the database", "error", err)
		}
	}
}
