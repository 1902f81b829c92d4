package harness

import (
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/migrations"
)

// releasedSchema is the schema of the last release.
const releasedSchema = 16

// Upgraded returns a server on a database that had the released schema, got the rows of those statements, and was
// then migrated.
func Upgraded(t testing.TB, statements string) *Server {
	t.Helper()
	return UpgradedFrom(t, releasedSchema, statements)
}

// UpgradedFrom is Upgraded for another schema.
func UpgradedFrom(t testing.TB, schema int64, statements string) *Server {
	t.Helper()
	url := pgtest.EmptyURL(t)
	pool, err := pg.Open(t.Context(), pg.Options{URL: url})
	require.NoError(t, err)
	defer pool.Close()
	older, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.FS,
		goose.WithTableName("bothy_migration"))
	require.NoError(t, err)
	_, err = older.UpTo(t.Context(), schema)
	require.NoError(t, err)
	require.NoError(t, older.Close())
	_, err = pool.Exec(t.Context(), statements)
	require.NoError(t, err)
	require.NoError(t, pg.Migrate(t.Context(), pool))
	return NewServer(t, Configure(func(c *config.Config) { c.Database.URL = url }))
}
