package growth_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestUnreadCountsFetchNoMessage(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Exec(`INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id,
			client_payload_sha256, origin, kind, content_md, silent, created_at, deleted_at)
		SELECT `+idOf+`, $1, $2, n, CASE WHEN n % 10 = 0 THEN $3 ELSE $4::uuid END, gen_random_uuid(),
			'', 'human', 'text', 'Hi', false, now(), CASE WHEN n % 10 = 1 THEN now() END
		FROM generate_series(1, 5000) n`, w.Main, w.Allgemein.ID, w.Sam.ID, w.Alex.ID)
	w.Exec("UPDATE threads SET last_seq = 5000 WHERE id = $1", w.Main)
	w.Sam.Put(api.ReadStatePut{LastReadSeq: 4900}, "/threads/%s/read-state", w.Main).OK()
	// A transaction that is open in the background keeps a vacuum from marking the pages.
	require.Eventually(t, func() bool {
		w.Exec("VACUUM messages")
		return w.Count("pg_class WHERE relname = 'messages' AND relallvisible = relpages") == 1
	}, time.Minute, time.Millisecond)

	var states []api.ReadState
	fetched := w.RowsFetched("messages", func() {
		states = h.Decode[api.Snapshot](w.Sam.Get("/sync/snapshot")).ReadStates
	})
	require.Len(t, states, 1)
	assert.Equal(t, 80, states[0].UnreadCount, "of 100, ten are Sam's own and ten are deleted")
	assert.Less(t, fetched, 5)
}
