-- name: Messages :many
-- visibility: by id; the caller decides on the thread of each.
SELECT * FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY id;

-- name: LockMessages :many
-- visibility: for the search index, which filters when it is read.
SELECT * FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY id FOR SHARE;

-- name: CountFitting :one
-- visibility: sizes only, for the batches of the search index.
SELECT count(*) FROM (
    SELECT sum((SELECT octet_length(m.content_md) FROM messages m WHERE m.id = listed.id)) OVER (ORDER BY listed.position) AS bytes
    FROM unnest(sqlc.arg(ids)::uuid[]) WITH ORDINALITY AS listed (id, position)
) running WHERE coalesce(running.bytes, 0) <= sqlc.arg(max_bytes)::bigint;

-- name: MessageRange :many
-- visibility: of one thread, after message.read.
SELECT * FROM messages WHERE thread_id = @thread_id AND thread_seq >= @from_seq AND thread_seq <= @to_seq ORDER BY thread_seq;

-- name: SentBefore :many
-- visibility: finds an author's own earlier send, which is decided on again.
SELECT id, author_principal_id, client_msg_id, client_payload_sha256 FROM messages
WHERE client_msg_id = ANY(sqlc.arg(client_msg_ids)::uuid[]);

-- name: Pinned :many
-- visibility: of one channel, after message.read.
SELECT * FROM messages WHERE channel_id = @channel_id AND pinned AND (sqlc.arg(cursor)::uuid IS NULL OR id < @cursor)
ORDER BY id DESC LIMIT sqlc.arg('fetch')::bigint;

-- name: InsertMessages :exec
-- For the few rows of a group, subscripts are quicker than an unnest for each column.
INSERT INTO messages (
    id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, client_payload_sha256, origin, kind,
    content_md, system_code, reply_to_message_id, run_id, silent, has_attachments, components, created_at)
SELECT (sqlc.arg(ids)::uuid[])[i], (sqlc.arg(thread_ids)::uuid[])[i], (sqlc.arg(channel_ids)::uuid[])[i],
    (sqlc.arg(seqs)::bigint[])[i], (sqlc.arg(author_ids)::uuid[])[i], (sqlc.arg(client_msg_ids)::uuid[])[i],
    (sqlc.arg(hashes)::bytea[])[i], (sqlc.arg(origins)::text[])[i], (sqlc.arg(kinds)::text[])[i],
    (sqlc.arg(contents)::text[])[i], nullif((sqlc.arg(system_codes)::text[])[i], ''),
    (sqlc.arg(reply_to_ids)::uuid[])[i], (sqlc.arg(run_ids)::uuid[])[i], (sqlc.arg(silent)::boolean[])[i],
    (sqlc.arg(has_attachments)::boolean[])[i], nullif((sqlc.arg(components)::text[])[i], '')::jsonb,
    (sqlc.arg(times)::timestamptz[])[i]
FROM generate_subscripts(sqlc.arg(ids)::uuid[], 1) AS i;

-- name: LinkThread :exec
-- InsertMessages leaves this column out, because every send would pay for it.
UPDATE messages SET linked_thread_id = $2 WHERE id = $1;

-- name: MarkAutomatic :exec
-- InsertMessages leaves these columns out for the same reason.
UPDATE messages SET automation_kind = nullif((sqlc.arg(kinds)::text[])[i], ''), automation_id = (sqlc.arg(automations)::uuid[])[i],
    automation_name = nullif((sqlc.arg(names)::text[])[i], ''), quiet = nullif((sqlc.arg(quiet)::boolean[])[i], false)
FROM generate_subscripts(sqlc.arg(ids)::uuid[], 1) AS i
WHERE id = ANY(sqlc.arg(ids)::uuid[]) AND id = (sqlc.arg(ids)::uuid[])[i];

-- name: EndQuiet :many
-- False, unlike NULL, makes it count for its author too, on whose behalf it was only posted.
UPDATE messages SET quiet = false, version = version + 1 WHERE id = $1 AND quiet AND deleted_at IS NULL RETURNING *;

-- name: SetFirstTriggerState :exec
UPDATE messages SET trigger_state = $2, trigger_state_reason = $3 WHERE id = $1;

-- name: SetTriggerState :many
UPDATE messages SET trigger_state = $2, trigger_state_reason = $3, version = version + 1
WHERE id = $1 AND (trigger_state IS DISTINCT FROM $2 OR trigger_state_reason IS DISTINCT FROM $3) RETURNING *;

-- name: SetComponents :many
UPDATE messages SET components = $2, version = version + 1 WHERE id = $1 AND deleted_at IS NULL RETURNING *;

-- name: EditMessage :many
UPDATE messages SET content_md = $2, edited_at = $3, version = version + 1 WHERE id = $1 RETURNING *;

-- name: SetPinned :exec
UPDATE messages SET pinned = $2 WHERE id = $1;

-- name: MoveMessages :exec
UPDATE messages SET channel_id = $2 WHERE thread_id = $1;

-- name: AddRevision :exec
INSERT INTO message_revisions (id, message_id, content_md, created_at, replaced_at) VALUES ($1, $2, $3, $4, $5);

-- name: Revisions :many
-- visibility: of one message, after message.read.
SELECT * FROM message_revisions WHERE message_id = @message_id AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: Reactions :many
-- visibility: of messages that the caller has read.
SELECT message_id, emoji, count(*) AS count, coalesce(bool_or(principal_id = @viewer_id), false)::boolean AS mine
FROM reactions WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[])
GROUP BY message_id, emoji ORDER BY min(created_at), emoji COLLATE "C";

-- name: AddReaction :execrows
INSERT INTO reactions (message_id, emoji, principal_id, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: RemoveReaction :execrows
DELETE FROM reactions WHERE message_id = $1 AND emoji = $2 AND principal_id = $3;

-- name: MessageIDsBefore :many
-- visibility: ids only, for rebuilding the search index.
SELECT id FROM messages WHERE id < @before AND deleted_at IS NULL ORDER BY id DESC LIMIT sqlc.arg('fetch')::bigint;
