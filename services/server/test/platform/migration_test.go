package platform_test

import (
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/pg"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/migrations"
	h "example.com/bothy/services/server/test/harness"
)

func TestUpgrade_SearchKeepsItsCursorAndItsRebuild(t *testing.T) {
	t.Parallel()
	const rebuildBefore = "01900000-0000-7000-8000-000000000000"
	url := pgtest.EmptyURL(t)
	pool, err := pg.Open(t.Context(), pg.Options{URL: url})
	require.NoError(t, err)
	defer pool.Close()
	released, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.FS,
		goose.WithTableName("bothy_migration"))
	require.NoError(t, err)
	_, err = released.UpTo(t.Context(), 16)
	require.NoError(t, err)
	require.NoError(t, released.Close())
	_, err = pool.Exec(t.Context(), `UPDATE event_counter SET last_seq = 7, pruned_seq = 7;
		UPDATE search_cursor SET seq = 7, rebuild_before = '`+rebuildBefore+`'`)
	require.NoError(t, err)
	require.NoError(t, pg.Migrate(t.Context(), pool))

	s := h.NewServer(t, h.Configure(func(c *config.Config) { c.Database.URL = url }))
	assert.Equal(
		t,
		1,
		s.Count("event_followers JOIN event_counter USING (sync_epoch) WHERE name = 'search' AND seq = 7"),
	)
	assert.Equal(t, rebuildBefore, h.Scalar[string](s, "SELECT rebuild_before::text FROM search_rebuild"))
	require.NoError(t, s.Index(t.Context()))
	assert.NotContains(t, s.Log(), "lost its place")
}
