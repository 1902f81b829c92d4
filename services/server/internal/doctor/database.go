package doctor

import (
	"context"
	"errors"
	"log/slog"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/wire"
)

// checkDatabase calls use while the instance is open, and reports whether it did.
func checkDatabase(
	ctx context.Context, cfg config.Config, logger *slog.Logger, p part, use func(*wire.App),
) (opened bool) {
	where, fix := "private, in "+cfg.DataDir, "Run this as the user who runs the server, or with sudo, and do what the message says."
	if cfg.Database.URL != "" {
		where, fix = "at database.url", "Check that PostgreSQL runs and admits this host, and correct database.url."
	}
	examine := func(app *wire.App) error {
		var version string
		var durable bool
		err := app.DB.QueryRow(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('fsync')::bool`).
			Scan(&version, &durable)
		if err != nil {
			return err
		}
		p.okf("PostgreSQL %s, %s, fully migrated", version, where)
		if !durable {
			p.warn("fsync is off, so a power cut can destroy the database", "Set fsync = on in postgresql.conf.")
		}
		use(app)
		opened = true
		return nil
	}
	db, err := instance.OpenDatabase(ctx, cfg, logger, instance.Existing)
	if err == nil {
		err = errors.Join(db.WithModules(ctx, logger, examine), db.Close())
	}
	switch {
	case errors.Is(err, pg.ErrNoInstance):
		p.fail(err.Error(),
			"Give doctor the configuration of the server with --config or sudo, or start `bothy serve`.")
	case errors.Is(err, pg.ErrPending), errors.Is(err, pg.ErrNewer):
		p.fail(err.Error(),
			"Use one release for the server and the commands. `bothy migrate status` shows the difference.")
	case errors.Is(err, privatepg.ErrNoAnswer):
		p.fail(err.Error(),
			"Restart `bothy serve`. If that does not help, check the disk and the load of this machine.")
	case err != nil:
		p.fail(err.Error(), fix)
	}
	return opened
}
