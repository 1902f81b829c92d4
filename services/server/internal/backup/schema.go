package backup

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"example.com/bothy/services/server/migrations"
)

// versionTable is where package pg records the applied migrations.
const versionTable = "bothy_migration"

var (
	namesTable    = regexp.MustCompile(`(?i)(?:CREATE TABLE|RENAME TO)\s+(\w+)`)
	namesFunction = regexp.MustCompile(`(?i)CREATE FUNCTION\s+(\w+)`)
)

// catalog is what the migrations make, under every name that it has ever had.
// The database may hold other programs' tables too.
type catalog struct {
	// latest is the number of the last migration.
	latest            int64
	tables, functions []string
}

var ours = sync.OnceValue(func() (c catalog) {
	// The files are embedded, and any migration fails first on a name without a number.
	files, _ := fs.Glob(migrations.FS, "*.sql")
	for _, file := range files {
		number, _ := goose.NumericComponent(file)
		c.latest = max(c.latest, number)
		content, _ := fs.ReadFile(migrations.FS, file)
		for _, match := range namesTable.FindAllSubmatch(content, -1) {
			c.tables = append(c.tables, string(match[1]))
		}
		for _, match := range namesFunction.FindAllSubmatch(content, -1) {
			c.functions = append(c.functions, string(match[1]))
		}
	}
	return c
})

// connect takes a connection out of the pool for good, with settings under
// which COPY takes as long as it needs and writes what every server reads. Its
// queries read whole tables, so it drops the planner settings for lookups.
func connect(ctx context.Context, pool *pgxpool.Pool) (_ *pgx.Conn, disconnect func(), _ error) {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	conn := pooled.Hijack()
	disconnect = func() { _ = conn.Close(context.WithoutCancel(ctx)) } // Nothing uncommitted is meant to stay.
	_, err = conn.Exec(ctx, `
		SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN
			('lock_timeout', 'statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout');
		RESET enable_seqscan; RESET jit;
		SET DateStyle = ISO; SET IntervalStyle = postgres; SET extra_float_digits = 3; SET row_security = off`)
	if err != nil {
		disconnect()
		return nil, nil, err
	}
	return conn, disconnect, nil
}

// storedColumns returns our tables that exist, with the columns that are not generated.
func storedColumns(ctx context.Context, tx pgx.Tx) (map[string][]string, error) {
	rows, err := tx.Query(ctx, `
		SELECT name, array_agg(attname::text ORDER BY attnum)
		FROM (SELECT DISTINCT unnest($1::text[]) AS name) names
		JOIN pg_class ON pg_class.oid = to_regclass(name) AND relkind = 'r'
		JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
		GROUP BY name`, ours().tables)
	if err != nil {
		return nil, err
	}
	tables := map[string][]string{}
	var name string
	var columns []string
	_, err = pgx.ForEachRow(rows, []any{&name, &columns}, func() error {
		tables[name], columns = columns, nil
		return nil
	})
	return tables, err
}

func tableExists(ctx context.Context, conn *pgx.Conn, name string) (exists bool, err error) {
	err = conn.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, name).Scan(&exists)
	return exists, err
}

// migrateTo builds the schema that the rows of an archive had.
func migrateTo(ctx context.Context, pool *pgxpool.Pool, schema int64) (err error) {
	db := stdlib.OpenDBFromPool(pool)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS, goose.WithTableName(versionTable))
	if err != nil {
		return err
	}
	_, err = provider.UpTo(ctx, schema)
	return err
}
