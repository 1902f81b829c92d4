package inbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// releasedRows give Alex three channels. In "kept" there are a draft and a read state with two events each. In "sent"
// the draft was deleted. In "old" there are both, and their events have been pruned.
const releasedRows = `
INSERT INTO principals (id, kind, handle, display_name, is_owner, created_at)
VALUES (md5('alex')::uuid, 'user', 'alex', 'Alex', true, now());
INSERT INTO logins VALUES (sha256('bothy_login_old'), md5('alex')::uuid, now() + '1 day');
INSERT INTO spaces (id, name, name_key, created_at) VALUES (md5('space')::uuid, 'Support', 'support', now());
INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, main_thread_id, created_at)
SELECT md5('#' || name)::uuid, md5('space')::uuid, name, name, 'text', false, '', md5(name)::uuid, now()
FROM unnest('{kept, sent, old}'::text[]) name;
INSERT INTO threads (id, channel_id, kind, title, title_source, tag_ids, last_seq, created_by, created_at)
SELECT main_thread_id, id, 'main', '', 'user', '{}', 9, md5('alex')::uuid, now() FROM channels;
INSERT INTO drafts SELECT gen_random_uuid(), md5('alex')::uuid, md5(name)::uuid, name || ' text', '{}', now()
FROM unnest('{kept, old}'::text[]) name;
INSERT INTO read_states SELECT md5('alex')::uuid, md5(name)::uuid, 7, now() FROM unnest('{kept, old}'::text[]) name;
INSERT INTO event_log (
    seq, id, type, occurred_at, thread_id, resource_kind, resource_id, receive_action, audience_principal_id, payload)
SELECT seq, gen_random_uuid(), type, now(), md5(name)::uuid, split_part(type, '.', 1), gen_random_uuid(),
    'personal.update', md5('alex')::uuid, '{"copy": "in the log"}'
FROM (VALUES
    (11, 'draft.updated', 'kept'), (12, 'read_state.updated', 'kept'), (13, 'draft.updated', 'sent'),
    (14, 'draft.updated', 'kept'), (15, 'draft.deleted', 'sent'), (16, 'read_state.updated', 'kept')
) events (seq, type, name);
UPDATE event_counter SET last_seq = 16, pruned_seq = 10`

func TestUpgrade_ACursorFromBeforeGoesOn(t *testing.T) {
	t.Parallel()
	s := h.Upgraded(t, releasedRows)
	alex := s.Anonymous().With("Cookie", "bothy_login=bothy_login_old").With("Origin", s.URL)
	thread := func(name string) ids.ID { return h.Scalar[ids.ID](s, "SELECT md5($1)::uuid", name) }

	events := alex.Events(10)
	require.Equal(t, []string{"draft.updated", "draft.deleted", "read_state.updated"}, h.Types(events))
	assert.Equal(t, []int64{14, 15, 16}, []int64{events[0].Seq, events[1].Seq, events[2].Seq})
	assert.Equal(t, "kept text", h.Payload[api.DraftPayload](events[0]).Draft.ContentMd)
	assert.Equal(t, thread("sent"), h.Payload[api.DraftPayload](events[1]).Draft.ThreadID)
	assert.EqualValues(t, 7, h.Payload[api.ReadStatePayload](events[2]).ReadState.LastReadSeq)
	assert.Len(t, alex.Events(15), 1)
	assert.NotContains(t, s.Dump(), "in the log", "no copy outlives its draft")

	var texts []string
	for _, draft := range drafts(alex) {
		texts = append(texts, draft.ContentMd)
	}
	assert.ElementsMatch(t, []string{"kept text", "old text"}, texts)
	assert.EqualValues(t, 7, readState(alex, thread("old")).LastReadSeq)
}
