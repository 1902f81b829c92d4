-- name: ThreadsOfMessages :many
-- visibility: ids only, to lock them.
SELECT DISTINCT thread_id FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]);

-- name: DeleteMessages :many
WITH revisions AS (DELETE FROM message_revisions WHERE message_revisions.message_id = ANY(sqlc.arg(ids)::uuid[])),
    reacted AS (DELETE FROM reactions WHERE reactions.message_id = ANY(sqlc.arg(ids)::uuid[])),
    mentioned AS (DELETE FROM mentions WHERE mentions.message_id = ANY(sqlc.arg(ids)::uuid[]))
UPDATE messages SET content_md = '', components = NULL, has_attachments = false, pinned = false, deleted_at = @deleted_at,
    version = version + 1
WHERE id = ANY(sqlc.arg(ids)::uuid[]) RETURNING *;

-- name: Deletable :many
-- visibility: no content.
SELECT id, thread_id, channel_id, thread_seq, author_principal_id, client_msg_id, origin, kind, has_attachments, deleted_at
FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY thread_id, thread_seq;

-- name: OldestMessages :many
-- visibility: no content.
SELECT id, thread_id, thread_seq, kind, created_at, deleted_at FROM messages
WHERE channel_id = @channel_id AND created_at < @before AND created_at >= coalesce(sqlc.arg(after_time)::timestamptz, '-infinity')
    AND (sqlc.arg(after_id)::uuid IS NULL
        OR (created_at, thread_seq, id) > (sqlc.arg(after_time)::timestamptz, sqlc.arg(after_seq)::bigint, sqlc.arg(after_id)::uuid))
ORDER BY created_at, thread_seq, id LIMIT sqlc.arg('fetch')::bigint;

-- name: FrontMessages :many
-- visibility: no content.
SELECT id, created_at FROM messages WHERE thread_id = @thread_id AND (channel_id = @channel_id) IS TRUE
ORDER BY thread_seq LIMIT sqlc.arg('fetch')::bigint;

-- name: LockForRemoval :exec
-- visibility: takes locks and returns nothing.
SELECT FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY id FOR UPDATE;

-- name: ClearQuotes :exec
UPDATE messages SET reply_to_message_id = NULL, version = version + 1
WHERE reply_to_message_id = ANY(sqlc.arg(ids)::uuid[]) AND id <> ALL(sqlc.arg(ids)::uuid[]);

-- name: RemoveMessages :exec
DELETE FROM messages WHERE id = ANY(sqlc.arg(ids)::uuid[]);

-- name: CheckReferences :exec
-- Deferred foreign keys would be checked in the commit, while it holds the event counter that every send waits for.
SET CONSTRAINTS ALL IMMEDIATE;

-- name: CountWrittenBefore :one
-- visibility: counts only, for those who may set the period.
SELECT count(*) AS messages, count(*) FILTER (WHERE has_attachments) AS with_files, count(*) FILTER (WHERE pinned) AS pinned
FROM messages WHERE channel_id = @channel_id AND created_at < @before AND deleted_at IS NULL AND kind <> 'system';
