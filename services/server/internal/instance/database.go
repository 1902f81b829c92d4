// Package instance turns a configuration into a running Bothy: it opens the
// database, builds the modules and takes both down again in the right order.
package instance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/backup"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/privatepg"
)

// Access says what a host command does where there is no instance yet.
type Access bool

// The two kinds of Access.
const (
	// Existing fails with pg.ErrNoInstance and writes nothing.
	Existing Access = false
	// Create makes one.
	Create Access = true
)

// Database is an open database, private or not, with whatever schema it has.
type Database struct {
	Pool *pgxpool.Pool
	// URL reaches the same database until Close. It may hold a password.
	URL string

	cfg     config.Config
	private *privatepg.Server
}

// OpenDatabase is for host commands. It uses the private PostgreSQL of a
// running server, or runs it until Close.
func OpenDatabase(ctx context.Context, cfg config.Config, logger *slog.Logger, access Access) (*Database, error) {
	return openDatabase(ctx, cfg, nil, func(options privatepg.Options) (*privatepg.Server, error) {
		options.Create, options.Logger = bool(access), logger
		return privatepg.Attach(ctx, options)
	})
}

func openDatabase(
	ctx context.Context,
	cfg config.Config,
	tracer pgx.QueryTracer,
	private func(privatepg.Options) (*privatepg.Server, error),
) (_ *Database, err error) {
	settings := cfg.Database
	db := &Database{URL: settings.URL, cfg: cfg}
	if db.URL == "" {
		db.private, err = private(
			privatepg.Options{DataDir: cfg.DataDir, BinDir: settings.BinDir, MaxConns: settings.MaxConnections},
		)
		if err != nil {
			return nil, err
		}
		db.URL = db.private.URL()
	}
	db.Pool, err = pg.Open(ctx, pg.Options{
		URL: db.URL, MaxConns: settings.MaxConnections, Tracer: tracer,
		LockTimeout: settings.LockTimeout, SilenceTimeout: settings.SilenceTimeout,
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close ends the connections, and then the private PostgreSQL if this process runs it.
func (d *Database) Close() error {
	if d.Pool != nil {
		d.Pool.Close()
	}
	if d.private == nil {
		return nil
	}
	return d.private.Close()
}

// Migrate brings the schema up to this release. It saves a private database
// first and tells notices how to roll back, so that a failed migration has that too.
func (d *Database) Migrate(ctx context.Context, release string, notices io.Writer) error {
	notice, err := backup.BeforeMigration(ctx, d.Pool, d.cfg, release)
	if err != nil {
		return err
	}
	fmt.Fprint(notices, notice)
	return pg.Migrate(ctx, d.Pool)
}
