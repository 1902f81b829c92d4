package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/privatepg"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// rig is what all scenarios share: a throwaway folder, PostgreSQL and clamd.
type rig struct {
	options
	report *report

	folder   *supervise.Scratch
	database *privatepg.Server
	scanner  *clamd.Daemon
	// admin is connected to the database that holds the floor's table and no instance.
	admin     *pgx.Conn
	serverLog *os.File
	sites     int
}

func startRig(ctx context.Context, o options, out io.Writer) (*rig, error) {
	r := &rig{options: o, report: &report{out: out}}
	if err := r.start(ctx); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *rig) start(ctx context.Context) (err error) {
	if r.bothy, err = filepath.Abs(r.bothy); err != nil {
		return err
	}
	if _, err := os.Stat(r.bothy); err != nil {
		return fmt.Errorf("%w: run `make build`, or set -bothy", err)
	}
	if r.baseline != "" {
		if r.baseline, err = filepath.Abs(r.baseline); err != nil {
			return err
		}
		if _, err := os.Stat(r.baseline); err != nil {
			return fmt.Errorf("-baseline: %w", err)
		}
	}
	if r.dir, err = filepath.Abs(r.dir); err != nil {
		return err
	}
	if r.folder, err = supervise.NewScratch(r.dir, "bothy-bench-"); err != nil {
		return fmt.Errorf("make a folder in -dir: %w", err)
	}
	// Under root, PostgreSQL and clamd run as other users, who must pass through.
	if err := os.Chmod(r.folder.Path, 0o711); err != nil { //nolint:gosec // Nobody else can list it.
		return err
	}
	logPath := cmp.Or(r.log, filepath.Join(r.folder.Path, "server.log"))
	if r.serverLog, err = os.OpenFile(filepath.Clean(logPath), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
		return err
	}
	return errors.Join(r.startDatabase(ctx), r.startScanner(ctx))
}

// startDatabase starts twice, because only a start loads pg_stat_statements.
// It stays switched off for every database that does not ask for it.
func (r *rig) startDatabase(ctx context.Context) error {
	const twoNodes = 2
	start := func(statements ...string) (err error) {
		r.database, err = privatepg.Start(ctx, privatepg.Options{
			DataDir:  filepath.Join(r.folder.Path, "database"),
			BinDir:   r.postgres,
			Create:   true,
			Logger:   slog.New(slog.DiscardHandler),
			MaxConns: r.clients + twoNodes*config.Default().Database.MaxConnections,
		})
		if err != nil {
			return err
		}
		if r.admin, err = pgx.Connect(ctx, r.database.URL()); err != nil {
			return err
		}
		return execAll(ctx, r.admin, statements...)
	}
	err := start(`LOAD 'pg_stat_statements'`,
		`ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements`, `ALTER SYSTEM SET compute_query_id = off`)
	if err != nil {
		return err
	}
	if err := r.stopDatabase(); err != nil {
		return err
	}
	return start(`CREATE EXTENSION pg_stat_statements`, floorTable)
}

func (r *rig) stopDatabase() (err error) {
	if r.admin != nil {
		_ = r.admin.Close(context.Background()) // The server ends with it.
	}
	if r.database != nil {
		err = r.database.Close()
	}
	r.admin, r.database = nil, nil
	return err
}

func (r *rig) startScanner(ctx context.Context) (err error) {
	settings := config.Default().File
	settings.Scan.SignatureDir = filepath.Join(r.folder.Path, "signatures")
	if err := clamd.WriteTestSignatures(settings.Scan.SignatureDir); err != nil {
		return err
	}
	if r.scanner, err = clamd.StartDaemon(
		ctx,
		filepath.Join(r.folder.Path, "scanner"),
		settings,
		slog.New(slog.DiscardHandler),
	); err != nil {
		return err
	}
	return r.scanner.Wait(ctx)
}

func (r *rig) close() (err error) {
	if r.scanner != nil {
		err = r.scanner.Stop()
	}
	if r.serverLog != nil {
		err = errors.Join(err, r.serverLog.Close())
	}
	return errors.Join(err, r.stopDatabase(), r.folder.Remove())
}

func (r *rig) databaseURL(name string) (string, error) {
	address, err := url.Parse(r.database.URL())
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), nil
}

func (r *rig) printHeader(ctx context.Context) error {
	var version, fsync, synchronous string
	err := r.admin.QueryRow(ctx,
		`SELECT current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit')`).
		Scan(&version, &fsync, &synchronous)
	if err != nil {
		return err
	}
	out := r.report.out
	fmt.Fprintf(out, "CPU         %s, %d cores, %s/%s\n", cpuModel(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Fprintf(out, "PostgreSQL  %s, fsync %s, synchronous_commit %s, in %s\n", version, fsync, synchronous, r.dir)
	fmt.Fprintf(out, "Go          %s\n", runtime.Version())
	fmt.Fprintf(out, "Runs        %d, of which each figure is the median, with windows of %s\n", r.runs, r.duration)
	return nil
}

func execAll(ctx context.Context, db *pgx.Conn, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
