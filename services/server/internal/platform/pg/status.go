package pg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"example.com/bothy/services/server/migrations"
)

var (
	// ErrNoInstance means that Bothy has never been set up in the place asked.
	ErrNoInstance = errors.New("no Bothy instance")
	// ErrPending means that the database is older than this program.
	ErrPending = errors.New("the database needs migrations")
	// ErrNewer means that the database is newer than this program.
	ErrNewer = errors.New("a newer release of Bothy has migrated this database")
)

// Schema lists migrations by name, in the order in which they apply.
type Schema struct {
	Applied []string
	Pending []string
	// Unknown ones are applied, but this release does not have them.
	Unknown []string
}

// Status compares the database with this release. It only reads, which the
// status calls of goose do not.
func Status(ctx context.Context, pool *pgxpool.Pool) (Schema, error) {
	river, err := riverMigrator(pool)
	if err != nil {
		return Schema{}, err
	}
	rivers := map[int64]string{}
	for _, migration := range river.AllVersions() {
		rivers[int64(migration.Version)] = fmt.Sprintf("river %03d %s", migration.Version, migration.Name)
	}
	ours, err := ourMigrations()
	if err != nil {
		return Schema{}, err
	}

	var schema Schema
	for _, source := range []struct {
		table, query string
		known        map[int64]string
	}{
		{"river_migration", `SELECT DISTINCT version FROM river_migration ORDER BY 1`, rivers},
		{versionTable, `SELECT DISTINCT version_id FROM ` + versionTable + ` WHERE version_id > 0 ORDER BY 1`, ours},
	} {
		applied, err := appliedVersions(ctx, pool, source.table, source.query)
		if err != nil {
			return Schema{}, fmt.Errorf("read %s: %w", source.table, err)
		}
		schema.add(source.table, source.known, applied)
	}
	return schema, nil
}

// RequireCurrent fails with ErrNoInstance, ErrPending or ErrNewer unless the
// schema is exactly this release's. It is for commands that must not migrate.
func RequireCurrent(ctx context.Context, pool *pgxpool.Pool) error {
	schema, err := Status(ctx, pool)
	if err != nil {
		return err
	}
	if err := schema.refuseNewer(); err != nil {
		return err
	}
	if len(schema.Applied) == 0 {
		config := pool.Config().ConnConfig
		return fmt.Errorf("%w in the database %q on %s: `bothy serve` creates one",
			ErrNoInstance, config.Database, config.Host)
	}
	if len(schema.Pending) > 0 {
		return fmt.Errorf("%w (%d pending): run `bothy migrate up`, or start `bothy serve`",
			ErrPending, len(schema.Pending))
	}
	return nil
}

func (s *Schema) add(table string, known map[int64]string, applied []int64) {
	for _, version := range slices.Sorted(maps.Keys(known)) {
		if slices.Contains(applied, version) {
			s.Applied = append(s.Applied, known[version])
		} else {
			s.Pending = append(s.Pending, known[version])
		}
	}
	for _, version := range applied {
		if _, ok := known[version]; !ok {
			s.Unknown = append(s.Unknown, fmt.Sprintf("%s %d", table, version))
		}
	}
}

func (s *Schema) refuseNewer() error {
	if len(s.Unknown) == 0 {
		return nil
	}
	return fmt.Errorf("%w (unknown here: %s): run that release, or restore an earlier backup",
		ErrNewer, strings.Join(s.Unknown, ", "))
}

func ourMigrations() (map[int64]string, error) {
	files, err := fs.Glob(migrations.FS, "*.sql")
	if err != nil {
		return nil, err
	}
	known := map[int64]string{}
	for _, file := range files {
		version, err := goose.NumericComponent(file)
		if err != nil {
			return nil, fmt.Errorf("migration %s: %w", file, err)
		}
		known[version] = file
	}
	return known, nil
}

func appliedVersions(ctx context.Context, pool *pgxpool.Pool, table, query string) ([]int64, error) {
	var exists bool
	if err := pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, table).Scan(&exists); err != nil || !exists {
		return nil, err
	}
	rows, err := pool.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}
