-- Both searches wrap the list of channels in IS TRUE. That makes it a hashed
-- filter in every plan, never a join or a second index scan.

-- name: Walk :one
-- Reads the next documents by age, and says how many hold the words at all.
WITH stretch AS (
    (SELECT * FROM search_documents d
     WHERE sqlc.arg(only_channel_id)::uuid IS NULL AND d.created_at > sqlc.arg(after)::timestamptz
        AND (d.created_at, d.message_id) < (sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::uuid)
     ORDER BY d.created_at DESC, d.message_id DESC LIMIT sqlc.arg(length)::bigint)
    UNION ALL
    (SELECT * FROM search_documents d
     WHERE d.channel_id = sqlc.arg(only_channel_id)::uuid AND d.created_at > sqlc.arg(after)::timestamptz
        AND (d.created_at, d.message_id) < (sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::uuid)
     ORDER BY d.created_at DESC, d.message_id DESC LIMIT sqlc.arg(length)::bigint)
), judged AS MATERIALIZED (
    SELECT message_id, channel_id, author_id, has_file, created_at, words LIKE ALL(sqlc.arg(patterns)::text[]) AS holds FROM stretch
), oldest AS (
    SELECT created_at, message_id FROM judged ORDER BY created_at, message_id LIMIT 1
)
SELECT (SELECT count(*) FROM judged) AS walked, (SELECT count(*) FROM judged WHERE holds) AS holding,
    (SELECT created_at FROM oldest)::timestamptz AS oldest_at, (SELECT message_id FROM oldest)::uuid AS oldest_id,
    ARRAY(
        SELECT j.message_id FROM judged j
        WHERE j.holds AND (j.channel_id IN (SELECT unnest(sqlc.arg(visible_channel_ids)::uuid[]))) IS TRUE
            AND (sqlc.arg(author_id)::uuid IS NULL OR j.author_id = sqlc.arg(author_id)::uuid)
            AND j.has_file = ANY(sqlc.arg(has_file)::boolean[])
        ORDER BY j.created_at DESC, j.message_id DESC LIMIT sqlc.arg('fetch')::bigint
    )::uuid[] AS message_ids;

-- name: ForceIndex :exec
-- The planner takes every word for fairly common, and would read or compile accordingly.
SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true);

-- name: LookUp :many
-- Finds the documents through the index of words, which is quick when there are few.
WITH candidates AS (
    SELECT * FROM search_documents WHERE search_keys(words) @@ (sqlc.arg(keys)::text)::tsquery
    OFFSET 0 -- keeps the conditions below from choosing another index
)
SELECT c.message_id FROM candidates c
WHERE (c.channel_id IN (SELECT unnest(sqlc.arg(visible_channel_ids)::uuid[]))) IS TRUE
    AND (sqlc.arg(author_id)::uuid IS NULL OR c.author_id = sqlc.arg(author_id)::uuid)
    AND c.has_file = ANY(sqlc.arg(has_file)::boolean[])
    AND c.created_at > sqlc.arg(after)::timestamptz
    AND (c.created_at, c.message_id) < (sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::uuid)
    AND c.words LIKE ALL(sqlc.arg(patterns)::text[])
ORDER BY c.created_at DESC, c.message_id DESC LIMIT sqlc.arg('fetch')::bigint;
