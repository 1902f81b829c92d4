package lifecycle_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/program"
)

func TestRetention_GoesOnAfterAKill(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	count := func(from string) (n int) {
		require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
		return n
	}
	awaitFewer := func(than int) {
		for deadline := time.Now().Add(2 * time.Minute); count("messages") >= than; time.Sleep(2 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "%d messages are left", count("messages"))
		}
	}
	// The rests leave time for the kill.
	p := program.New(t, "BOTHY_DATABASE__URL="+url, "BOTHY_RETENTION__BATCH=5", "BOTHY_RETENTION__BUSY_PERCENT=20")
	p.Owner("alex")
	history := filepath.Join(t.TempDir(), "history.zip")
	require.NoError(t, slackexporttest.Workspace{Seed: 1, Messages: 600, Channels: 3, People: 5}.Write(history))
	p.Must("import", "slack", history, "--space", "Old")
	_, err = conn.Exec(t.Context(), "UPDATE spaces SET retention_days = 1")
	require.NoError(t, err)

	server := p.Serve()
	awaitFewer(550)
	server.Kill()
	require.Positive(t, count("messages"), "the kill came too late")
	require.Zero(
		t,
		count(`threads t WHERE last_seq - first_seq + 1 <> (SELECT count(*) FROM messages WHERE thread_id = t.id)`),
	)
	require.Equal(t, count("messages WHERE deleted_at IS NULL"), count("search_documents"))

	p.With("BOTHY_RETENTION__BATCH=200", "BOTHY_RETENTION__BUSY_PERCENT=100").Serve()
	awaitFewer(1)
	require.Zero(t, count("search_documents")+count("threads WHERE kind = 'thread'"))
}
