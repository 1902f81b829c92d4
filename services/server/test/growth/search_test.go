package growth_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	h "example.com/bothy/services/server/test/harness"
)

func TestSearchReadsLittleOfALongHistory(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	quiet, secret := w.AddChannel(
		api.ChannelCreate{Name: "Quiet"},
	), w.AddChannel(
		api.ChannelCreate{Name: "Secret", Private: true},
	)
	w.Grant(w.Robin, w.Eskalation, api.LevelRead)
	w.Grant(w.Robin, quiet, api.LevelRead)
	// The owner wrote the oldest 60 messages, in three channels, and every other one has a file. The others are Alex's.
	w.Exec(
		`WITH added AS (
			INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id,
				client_payload_sha256, origin, kind, content_md, silent, has_attachments, created_at)
			SELECT `+idOf+`, main_thread_id, channels.id, n, CASE WHEN n <= 60 THEN $1 ELSE $2::uuid END,
				gen_random_uuid(), '', 'human', 'text',
				CASE WHEN n <= 60 THEN 'rare common some words' ELSE 'some common words w' || n % 7 END,
				false, n <= 60 AND n % 2 = 0, '2020-01-01'::timestamptz + n / 2 * interval '1 second'
			FROM generate_series(1, 15000) n
			JOIN channels ON channels.id = CASE WHEN n <= 60 THEN ($3::uuid[])[n % 3 + 1] ELSE $4 END
			RETURNING *)
		INSERT INTO search_documents
		SELECT id, thread_id, channel_id, author_principal_id, has_attachments, created_at, ' ' || content_md || ' '
		FROM added`,
		w.Owner.ID,
		w.Alex.ID,
		[]string{w.Eskalation.ID.String(), quiet.ID.String(), secret.ID.String()},
		w.Allgemein.ID,
	)
	w.Exec("ANALYZE")

	owner, robinsOwn := "author_id="+w.Owner.ID.String(), fmt.Sprintf("channel_id <> '%s'", w.Allgemein.ID)
	for _, c := range []struct {
		caller       *h.Client
		query, where string
	}{
		{w.Alex, "q=common", "true"},
		{w.Alex, "q=rare", "thread_seq <= 60"},
		{w.Alex, "q=common+rare", "thread_seq <= 60"},
		{w.Alex, "q=%22common+some%22", "thread_seq <= 60"},
		{w.Alex, "q=%22words+common%22", "false"},
		{w.Alex, "q=common&" + owner, "thread_seq <= 60"},
		{w.Alex, "q=w3&" + owner, "false"},
		{w.Alex, "q=common&has_file=true", "has_attachments"},
		{w.Alex, "q=common&has_file=false&" + owner, "thread_seq <= 60 AND NOT has_attachments"},
		{w.Alex, "q=common&channel_id=" + quiet.ID.String(), fmt.Sprintf("channel_id = '%s'", quiet.ID)},
		{w.Sam, "q=common&" + owner, "false"},
		{w.Sam, "q=rare", "false"},
		{w.Robin, "q=common", robinsOwn},
		{w.Robin, "q=common&has_file=true", robinsOwn + " AND has_attachments"},
	} {
		path, name := "/search?"+c.query, c.caller.Handle+" asks "+c.query
		want := expected(w, "messages WHERE channel_id <> $1 AND "+c.where+" ORDER BY id DESC", secret.ID)
		assert.Equal(t, want, pages(c.caller, path), name)
		assert.Less(t, rowsForAPage(c.caller, "search_documents", path), 3500, name)
	}
}
