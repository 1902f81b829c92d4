package erasure_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/lifecycle"
	export "example.com/bothy/services/server/internal/modules/importer/adapters/slackexport/slackexporttest"
	"example.com/bothy/services/server/internal/platform/pgtest"
	"example.com/bothy/services/server/test/program"
)

func TestAnErasureGoesOnAfterTheServerIsKilled(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	pool, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	holds := func(condition string) (holds bool) {
		assert.NoError(t, pool.QueryRow(t.Context(), "SELECT "+condition).Scan(&holds))
		return holds
	}
	bothy := program.New(t, "BOTHY_DATABASE__URL="+url)
	owner := bothy.Owner("alex")
	var messages []export.Object
	for n := range 3 * lifecycle.WindowChanges {
		messages = append(messages, export.Message("U1", timeOf(n), "their-words"))
	}
	bothy.Must("import", "slack", history(messages...).Zip(t), "--space", "Team")
	var leaverID string
	require.NoError(
		t,
		pool.QueryRow(t.Context(), "SELECT id::text FROM principals WHERE handle = 'leaver'").Scan(&leaverID),
	)

	// The lock on the last message stops the erasure in its last window.
	blocker, err := pool.Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = blocker.Rollback(context.Background()) })
	_, err = blocker.Exec(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0;
		SELECT FROM messages WHERE content_md = 'their-words' ORDER BY id DESC LIMIT 1 FOR UPDATE`)
	require.NoError(t, err)
	server := bothy.Serve()
	for _, step := range [][2]string{{"disable", ""}, {"erase", `{"messages":"delete"}`}} {
		address := fmt.Sprintf("%s/api/v1/users/%s/%s", server.URL, leaverID, step[0])
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(step[1]))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + owner}, "Content-Type": {"application/json"}}
		answer, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, answer.Body.Close())
		require.Less(t, answer.StatusCode, http.StatusMultipleChoices)
	}
	require.Eventually(
		t,
		func() bool { return holds("deleted_messages > 0 FROM erasures") },
		time.Minute,
		time.Millisecond,
	)
	server.Kill()
	require.True(t, holds("finished_at IS NULL FROM erasures"))
	require.NoError(t, blocker.Rollback(t.Context()))

	// The next server would otherwise wait half a minute for the lease of the killed one, before it queues any job.
	_, err = pool.Exec(t.Context(), "DELETE FROM river_leader")
	require.NoError(t, err)
	server.Start()
	require.Eventually(t, func() bool { return holds("finished_at IS NOT NULL FROM erasures") },
		2*time.Minute, 10*time.Millisecond)
	assert.True(t, holds(fmt.Sprintf("deleted_messages = %d FROM erasures", len(messages))))
	assert.False(t, holds("EXISTS (SELECT FROM messages WHERE content_md = 'their-words')"))
	assert.False(t, holds("EXISTS (SELECT FROM event_log WHERE payload::text ILIKE '%leaver%')"))
}
