package pg

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"example.com/bothy/services/server/migrations"
)

const (
	// versionTable is not goose's default, so that another program's history in
	// the same database is never mistaken for ours.
	versionTable = "bothy_migration"
	// migrationLock is "bothy" in ASCII.
	migrationLock     = 0x626f746879
	migrationLockPoll = 50 * time.Millisecond
)

// Migrate applies River's pending migrations and then ours. Processes that
// start together take turns. It returns ErrNewer without changing anything.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := migrate(ctx, pool); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func migrate(ctx context.Context, callers *pgxpool.Pool) error {
	pool, err := migrationPool(ctx, callers)
	if err != nil {
		return err
	}
	defer pool.Close()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	lock, err := HoldLock(ctx, pool, lockMigrations, func(err error) { abort(fmt.Errorf("keep the lock: %w", err)) })
	if err != nil {
		return err
	}
	defer lock.Release(ctx)
	if err := applyPending(ctx, pool); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func applyPending(ctx context.Context, pool *pgxpool.Pool) error {
	schema, err := Status(ctx, pool)
	if err != nil {
		return err
	}
	if err := schema.refuseNewer(); err != nil || len(schema.Pending) == 0 {
		return err
	}
	river, err := riverMigrator(pool)
	if err != nil {
		return err
	}
	// Not MigrateTx: one of River's steps uses an enum value that an earlier one adds.
	if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer func() { _ = db.Close() }()
	ours, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS, goose.WithTableName(versionTable))
	if err != nil {
		return err
	}
	_, err = ours.Up(ctx)
	return err
}

// migrationPool has connections of its own, because the timeouts of the caller's
// pool are meant for requests.
func migrationPool(ctx context.Context, callers *pgxpool.Pool) (*pgxpool.Pool, error) {
	config := callers.Config()
	config.MinConns, config.MinIdleConns, config.MaxConns = 0, 0, 1
	configure := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if err := configure(ctx, conn); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, `SET lock_timeout = 0; SET statement_timeout = 0; SET idle_session_timeout = 0`)
		return err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// lockMigrations polls, because a statement that waits for the lock would
// deadlock with a CREATE INDEX CONCURRENTLY of the process that holds it.
func lockMigrations(ctx context.Context, conn *pgx.Conn) error {
	for {
		var locked bool
		err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, migrationLock).Scan(&locked)
		if err != nil || locked {
			return err
		}
		select {
		case <-time.After(migrationLockPoll):
		case <-ctx.Done():
			return fmt.Errorf("wait for another process to finish migrating: %w", ctx.Err())
		}
	}
}

func riverMigrator(pool *pgxpool.Pool) (*rivermigrate.Migrator[pgx.Tx], error) {
	return rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
}
