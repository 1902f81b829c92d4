package instance

import (
	"context"
	"errors"
	"log/slog"

	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/telemetry"
	"example.com/bothy/services/server/internal/wire"
)

// WithModules gives a host command the modules, whether or not a server runs.
// They answer no requests and work no jobs. Create also migrates; Existing
// refuses any schema but this release's.
func WithModules(ctx context.Context, cfg config.Config, logger *slog.Logger, access Access, use func(*wire.App) error) (err error) {
	db, err := OpenDatabase(ctx, cfg, logger, access)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if access == Create {
		err = db.Migrate(ctx)
	} else {
		err = pg.RequireCurrent(ctx, db.Pool)
	}
	if err != nil {
		return err
	}
	app, err := wire.New(ctx, wire.Options{Config: cfg, Pool: db.Pool, Clock: clock.System{}, Logger: logger, Telemetry: telemetry.Off()})
	if err != nil {
		return err
	}
	defer app.Close()
	return use(app)
}
