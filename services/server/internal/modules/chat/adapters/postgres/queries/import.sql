-- name: ImportThreads :exec
WITH tagged AS (
    INSERT INTO thread_tags (thread_id, tag_id)
    SELECT unnest(sqlc.arg(tagged_ids)::uuid[]), unnest(sqlc.arg(tag_ids)::uuid[]) RETURNING thread_id, tag_id
)
INSERT INTO threads (id, channel_id, kind, state, title, title_source, title_message_id, parent_message_id, tag_ids, operator_agent_id, created_by, created_at)
SELECT t.id, sqlc.arg(channel_id)::uuid, 'thread', t.state, t.title, t.title_source, t.quoted_id, t.parent_id,
    ARRAY(SELECT tag_id FROM tagged WHERE thread_id = t.id ORDER BY tag_id), sqlc.arg(operator_agent_id)::uuid, t.author_id, t.time
FROM (
    SELECT unnest(sqlc.arg(ids)::uuid[]) AS id, unnest(sqlc.arg(states)::text[]) AS state, unnest(sqlc.arg(titles)::text[]) AS title,
        unnest(sqlc.arg(title_sources)::text[]) AS title_source, unnest(sqlc.arg(quoted_ids)::uuid[]) AS quoted_id,
        unnest(sqlc.arg(parent_ids)::uuid[]) AS parent_id, unnest(sqlc.arg(author_ids)::uuid[]) AS author_id,
        unnest(sqlc.arg(times)::timestamptz[]) AS time
) t;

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
