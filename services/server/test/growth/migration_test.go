package growth_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// storedWithSchema16 is a tagged post that was moved with its message and its file from forum 3 to forum 4.
// Two more files take no room, and newer documents bury the message, so that a search needs the index.
const storedWithSchema16 = `
CREATE FUNCTION pg_temp.id(n int) RETURNS uuid LANGUAGE sql RETURN ` + idOf + `;
INSERT INTO principals (id, kind, handle, display_name, is_owner, created_at)
VALUES (pg_temp.id(1), 'user', 'alex', 'Alex', true, now());
INSERT INTO spaces (id, name, name_key, created_at) VALUES (pg_temp.id(2), 'Support', 'support', now());
INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, created_at)
SELECT pg_temp.id(n), pg_temp.id(2), n, n, 'forum', false, '', now() FROM generate_series(3, 4) n;
INSERT INTO forum_tags (id, channel_id, name, name_key) VALUES (pg_temp.id(5), pg_temp.id(4), 'red', 'red');
INSERT INTO threads (id, channel_id, kind, title, title_source, tag_ids, last_seq, created_by, created_at)
VALUES (pg_temp.id(6), pg_temp.id(4), 'thread', 'Post', 'user', ARRAY[pg_temp.id(5)], 1, pg_temp.id(1), now());
INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, client_payload_sha256,
    origin, kind, content_md, silent, has_attachments, created_at)
VALUES (pg_temp.id(7), pg_temp.id(6), pg_temp.id(4), 1, pg_temp.id(1), pg_temp.id(7), '',
    'human', 'text', 'second floor', false, true, '2020-01-01');
INSERT INTO search_documents
SELECT id, thread_id, channel_id, author_principal_id, true, created_at, ' second floor | plan ' FROM messages
UNION ALL SELECT gen_random_uuid(), pg_temp.id(6), pg_temp.id(4), pg_temp.id(1), false, '2021-01-01', ' filler '
FROM generate_series(1, 2600);
INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, scope_channel_id,
    upload_state, scan_status, created_at)
SELECT pg_temp.id(n), n, '', n, name, name, pg_temp.id(1), pg_temp.id(3), upload, scan, now()
FROM (VALUES (8, 'plan', 'complete', 'clean'), (9, 'a', 'complete', 'infected'), (10, 'b', 'failed', 'pending'))
    AS file (n, name, upload, scan);
INSERT INTO file_upload_sessions (
    file_id, state, declared_size_bytes, declared_sha256, part_size_bytes, part_count, created_at, expires_at)
SELECT id, 'completed', 1, '', 1, 1, now(), now() FROM files;
INSERT INTO message_attachments (message_id, file_id, position, thread_id, channel_id)
VALUES (pg_temp.id(7), pg_temp.id(8), 1, pg_temp.id(6), pg_temp.id(4));`

func TestUpgradeKeepsTagsFilesTotalsAndPhrasesFindable(t *testing.T) {
	t.Parallel()
	s := h.Upgraded(t, storedWithSchema16)
	token, err := s.Host.TokenFor(t.Context(), "alex", api.TokenCreate{Name: "test"})
	require.NoError(t, err)
	alex := s.Anonymous().As(token.Token)
	id := func(n int) ids.ID { return h.Scalar[ids.ID](s, "SELECT "+idOf+" FROM abs($1::int) n", n) }

	assert.Equal(t, []ids.ID{id(6)}, pages(alex, fmt.Sprintf("/channels/%s/threads?tag_id=%s", id(4), id(5))))
	assert.Equal(t, []ids.ID{id(7)}, pages(alex, "/search?q=%22second+floor%22"))
	assert.Equal(t, []ids.ID{id(8)}, pages(alex, "/files?q=lan&channel_id="+id(4).String()))
	assert.Empty(t, pages(alex, "/files?q=lan&channel_id="+id(3).String()))
	storage := h.Decode[api.Storage](alex.Get("/storage"))
	assert.Equal(t, []int64{1, 8}, []int64{storage.FileCount, storage.UsedBytes})
}
