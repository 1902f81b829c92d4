-- name: RebuildBefore :one
-- The lock of the follower's cursor guards this row.
SELECT rebuild_before FROM search_rebuild;

-- name: SetRebuildBefore :exec
UPDATE search_rebuild SET rebuild_before = $1;

-- name: PutDocuments :exec
INSERT INTO search_documents AS d (message_id, thread_id, channel_id, author_id, has_file, created_at, words)
SELECT unnest(sqlc.arg(message_ids)::uuid[]), unnest(sqlc.arg(thread_ids)::uuid[]), unnest(sqlc.arg(channel_ids)::uuid[]),
    unnest(sqlc.arg(author_ids)::uuid[]), unnest(sqlc.arg(has_file)::boolean[]), unnest(sqlc.arg(times)::timestamptz[]),
    unnest(sqlc.arg(words)::text[])
ON CONFLICT (message_id) DO UPDATE SET words = excluded.words WHERE d.words <> excluded.words;

-- name: DeleteDocuments :exec
DELETE FROM search_documents WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: MoveDocuments :exec
UPDATE search_documents SET channel_id = $2 WHERE thread_id = $1;
