package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"example.com/bothy/services/server/internal/instance"
	"example.com/bothy/services/server/internal/platform/pg"
)

type migrateCommand struct {
	Up     migrateUpCommand     `cmd:"" help:"Apply the pending migrations, as serve does at its start."`
	Status migrateStatusCommand `cmd:"" help:"List the migrations and whether each is applied."`
}

type migrateUpCommand struct{}

func (migrateUpCommand) Run(ctx context.Context, p *process) error {
	return p.withSchema(ctx, instance.Create, func(db *instance.Database, before pg.Schema) error {
		if err := db.Migrate(ctx, version, p.Stderr); err != nil {
			return err
		}
		p.listMigrations("applied", before.Pending)
		fmt.Fprintln(p.Stdout, "The database is up to date.")
		return nil
	})
}

type migrateStatusCommand struct{}

func (migrateStatusCommand) Run(ctx context.Context, p *process) error {
	return p.withSchema(ctx, instance.Existing, func(db *instance.Database, schema pg.Schema) error {
		if len(schema.Applied) > 0 {
			p.listMigrations("applied", schema.Applied)
			p.listMigrations("pending", schema.Pending)
			p.listMigrations("unknown", schema.Unknown)
		}
		if err := pg.RequireCurrent(ctx, db.Pool); !errors.Is(err, pg.ErrPending) {
			return err
		}
		return nil
	})
}

func (p *process) listMigrations(state string, names []string) {
	for _, name := range names {
		fmt.Fprintln(p.Stdout, state, name)
	}
}

func (p *process) withSchema(
	ctx context.Context,
	access instance.Access,
	use func(*instance.Database, pg.Schema) error,
) error {
	return p.withDatabase(ctx, access, func(db *instance.Database, _ *slog.Logger) error {
		schema, err := pg.Status(ctx, db.Pool)
		if err != nil {
			return err
		}
		return use(db, schema)
	})
}
