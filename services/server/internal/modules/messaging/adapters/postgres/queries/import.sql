-- name: ImportedMessages :many
-- visibility: ids only, for an import on the host.
SELECT id, thread_id, client_msg_id FROM messages WHERE client_msg_id = ANY(sqlc.arg(keys)::uuid[]);

-- name: ImportMessages :exec
INSERT INTO messages (
    id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, client_payload_sha256, origin, kind,
    content_md, system_code, reply_to_message_id, silent, quiet, pinned, created_at, edited_at, deleted_at)
SELECT unnest(sqlc.arg(ids)::uuid[]), unnest(sqlc.arg(thread_ids)::uuid[]), sqlc.arg(channel_id)::uuid,
    unnest(sqlc.arg(seqs)::bigint[]), unnest(sqlc.arg(author_ids)::uuid[]), unnest(sqlc.arg(client_msg_ids)::uuid[]), '', 'import',
    unnest(sqlc.arg(kinds)::text[]), unnest(sqlc.arg(contents)::text[]), nullif(unnest(sqlc.arg(system_codes)::text[]), ''),
    unnest(sqlc.arg(reply_to_ids)::uuid[]), false, true, unnest(sqlc.arg(pinned)::boolean[]),
    unnest(sqlc.arg(times)::timestamptz[]), unnest(sqlc.arg(edit_times)::timestamptz[]), unnest(sqlc.arg(delete_times)::timestamptz[]);

-- name: ImportReactions :exec
INSERT INTO reactions (message_id, emoji, principal_id, created_at)
SELECT unnest(sqlc.arg(message_ids)::uuid[]), unnest(sqlc.arg(emoji)::text[]), unnest(sqlc.arg(principal_ids)::uuid[]),
    unnest(sqlc.arg(times)::timestamptz[]);

-- name: ImportRevisions :exec
INSERT INTO message_revisions (id, message_id, content_md, created_at, replaced_at)
SELECT unnest(sqlc.arg(ids)::uuid[]), unnest(sqlc.arg(message_ids)::uuid[]), unnest(sqlc.arg(contents)::text[]),
    unnest(sqlc.arg(times)::timestamptz[]), unnest(sqlc.arg(end_times)::timestamptz[]);
