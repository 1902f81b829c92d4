package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// dumpFolder in data_dir holds what BeforeMigration saves.
const dumpFolder = "upgrades"

// BeforeMigration comes before every migration but that of a restore. It fails
// with ErrUnfinished. If a private database is about to change, it saves the
// rows and returns a text that says how to get back to them.
func BeforeMigration(
	ctx context.Context,
	pool *pgxpool.Pool,
	cfg config.Config,
	release string,
) (notice string, err error) {
	if err := pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return refuseUnfinished(ctx, conn.Conn())
	}); err != nil || cfg.Database.URL != "" {
		return "", err
	}
	schema, err := pg.Status(ctx, pool)
	if err != nil {
		return "", err
	}
	started := slices.ContainsFunc(schema.Applied, func(name string) bool { return strings.HasSuffix(name, ".sql") })
	if !started || len(schema.Pending) == 0 || len(schema.Unknown) > 0 {
		return "", nil
	}
	path, err := dump(ctx, Source{Pool: pool, Release: release}, cfg.DataDir)
	if err != nil {
		return "", fmt.Errorf("save the database before migrating it (nothing was migrated): %w", err)
	}
	return fmt.Sprintf(`This release migrates the database. Its state from before is saved in %[1]s,
which is deleted on %[3]s (database.upgrade_dump_ttl).
To roll back, which loses what is written from now on:
  1. Stop Bothy and install the previous release.
  2. Move %[2]s aside. Leave the files where they are.
  3. Run: bothy restore %[1]s
     If that file is too new for it, an earlier try has migrated in part: take the one before.
`, path, filepath.Join(cfg.DataDir, "postgres"), time.Now().Add(cfg.Database.UpgradeDumpTTL).Format(time.DateOnly)), nil
}

// dump keeps one file for each schema. A migration that fails is tried again
// with every restart of the service, and a file for each try would fill the disk.
func dump(ctx context.Context, source Source, dataDir string) (string, error) {
	var schema int64
	if err := source.Pool.QueryRow(ctx, `SELECT max(version_id) FROM `+versionTable).Scan(&schema); err != nil {
		return "", err
	}
	dir := filepath.Join(dataDir, dumpFolder)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("schema-%d.tar", schema))
	source.Progress = func(string, int64, int64) {}
	_, err := source.replaceFile(ctx, path)
	return path, errors.Join(err, supervise.HandOver(dir, dataDir))
}

// ExpireDumps deletes what BeforeMigration has saved once it is older than database.upgrade_dump_ttl, until ctx
// ends. A dump would otherwise keep deleted messages for ever.
func ExpireDumps(ctx context.Context, cfg config.Config, logger *slog.Logger) {
	dir := filepath.Join(cfg.DataDir, dumpFolder)
	for {
		names, _ := fs.Glob(os.DirFS(dir), "schema-*.tar") // The pattern is valid.
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < cfg.Database.UpgradeDumpTTL {
				continue
			}
			if err := os.Remove(path); err != nil {
				logger.WarnContext(ctx, "the expired dump of an upgrade stays", "error", err)
			}
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}
