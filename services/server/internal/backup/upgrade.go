package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/supervise"
)

// BeforeMigration comes before every migration but that of a restore. It fails
// with ErrUnfinished. If a private database is about to change, it saves the
// rows and returns a text that says how to get back to them.
func BeforeMigration(ctx context.Context, pool *pgxpool.Pool, cfg config.Config, release string) (notice string, err error) {
	if err := pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error { return refuseUnfinished(ctx, conn.Conn()) }); err != nil || cfg.Database.URL != "" {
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
	path, err := dump(ctx, Source{Pool: pool, Files: cfg.File, Release: release}, cfg.DataDir)
	if err != nil {
		return "", fmt.Errorf("save the database before migrating it (nothing was migrated): %w", err)
	}
	return fmt.Sprintf(`This release migrates the database. Its state from before is saved in %[1]s.
To roll back, which loses what is written from now on:
  1. Stop Bothy and install the previous release.
  2. Move %[2]s aside. Leave the files where they are.
  3. Run: bothy restore %[1]s
     If that file is too new for it, an earlier try has migrated in part: take the one before.
`, path, filepath.Join(cfg.DataDir, "postgres")), nil
}

// dump keeps one file for each schema. A migration that fails is tried again
// with every restart of the service, and a file for each try would fill the disk.
func dump(ctx context.Context, source Source, dataDir string) (string, error) {
	var schema int64
	if err := source.Pool.QueryRow(ctx, `SELECT max(version_id) FROM `+versionTable).Scan(&schema); err != nil {
		return "", err
	}
	dir := filepath.Join(dataDir, "upgrades")
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("schema-%d.tar", schema))
	source.databaseOnly, source.Progress = true, func(string, int64, int64) {}
	_, err := source.replaceFile(ctx, path)
	return path, errors.Join(err, supervise.HandOver(dir, dataDir))
}
