package conversations_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	h "example.com/bothy/services/server/test/harness"
)

func TestAnUpgradeDropsTheSamplesOfText(t *testing.T) {
	t.Parallel()
	s := h.Upgraded(t, `
		SET session_replication_role = replica; -- which checks no foreign keys
		INSERT INTO messages (id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id,
			client_payload_sha256, origin, kind, content_md, silent, has_attachments, created_at)
		SELECT id, id, id, 1, id, id, '', 'human', 'text', 'zanzibar', false, false, now()
		FROM (SELECT gen_random_uuid() AS id FROM generate_series(1, 3)) ids;
		INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, scope_channel_id,
			created_at)
		SELECT id, id, '', 1, 'zanzibar', 'zanzibar', id, id, now() FROM messages;
		INSERT INTO audit_log (id, occurred_at, action, target_kind, details)
		SELECT id, now(), 'user.created', 'principal', '{"name": "zanzibar"}' FROM messages;
		ANALYZE messages, files, audit_log;
		DELETE FROM files;
		DELETE FROM messages;
		RESET session_replication_role`)

	kept := h.Scalar[string](s, statistics)
	assert.Contains(t, kept, "human", "other columns keep theirs")
	assert.NotContains(t, kept, secret)
	assert.Equal(t, 1, s.Count("pg_attribute WHERE attrelid = 'files_by_name'::regclass AND attstattarget = 0"))
}
