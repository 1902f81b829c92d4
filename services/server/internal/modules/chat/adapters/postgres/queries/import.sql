-- name: ImportThreads :exec
INSERT INTO threads (id, channel_id, kind, state, title, title_source, title_message_id, parent_message_id, tag_ids, operator_agent_id, created_by, created_at)
SELECT unnest(sqlc.arg(ids)::uuid[]), sqlc.arg(channel_id)::uuid, 'thread', unnest(sqlc.arg(states)::text[]), unnest(sqlc.arg(titles)::text[]),
    unnest(sqlc.arg(title_sources)::text[]), unnest(sqlc.arg(quoted_ids)::uuid[]), unnest(sqlc.arg(parent_ids)::uuid[]), '{}',
    sqlc.arg(operator_agent_id)::uuid, unnest(sqlc.arg(author_ids)::uuid[]), unnest(sqlc.arg(times)::timestamptz[]);

-- name: AdvanceImportedThreads :exec
-- AdvanceThreads leaves imported_seq out, because every send would pay for it.
UPDATE threads SET
    last_seq = (sqlc.arg(last_seqs)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)],
    imported_seq = (sqlc.arg(imported_seqs)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)],
    last_message_at = (sqlc.arg(times)::timestamptz[])[array_position(sqlc.arg(ids)::uuid[], id)]
WHERE id = ANY(sqlc.arg(ids)::uuid[]);

-- name: ImportTag :one
-- The update changes nothing. It locks and returns a tag that is there.
INSERT INTO forum_tags (id, channel_id, name, name_key) VALUES ($1, $2, $3, $4)
ON CONFLICT (channel_id, name_key) DO UPDATE SET name = forum_tags.name RETURNING *;

-- name: TagImportedThreads :exec
WITH tagged AS (
    INSERT INTO thread_tags (thread_id, tag_id)
    SELECT unnest(sqlc.arg(thread_ids)::uuid[]), unnest(sqlc.arg(tag_ids)::uuid[]) RETURNING thread_id, tag_id
)
UPDATE threads SET tag_ids = (SELECT array_agg(tag_id ORDER BY tag_id) FROM tagged WHERE thread_id = threads.id)
WHERE id = ANY(sqlc.arg(thread_ids)::uuid[]);
