-- name: Thread :one
-- visibility: read by id to decide on it, or after the decision.
SELECT * FROM threads WHERE id = $1;

-- name: Threads :many
-- visibility: of one channel, after thread.read.
-- With ANY, the channel stays part of the order. Otherwise the list of a large channel that has
-- fallen quiet would follow the primary key, through all newer threads of the other channels.
SELECT * FROM threads
WHERE channel_id = ANY(ARRAY[sqlc.arg(channel_id)::uuid]) AND kind = 'thread'
    AND (sqlc.arg(state)::text = '' OR state = sqlc.arg(state)::text)
    AND (sqlc.arg(cursor)::uuid IS NULL OR id < @cursor)
ORDER BY channel_id DESC, id DESC LIMIT sqlc.arg('fetch')::bigint;

-- name: ThreadsWithTag :many
-- visibility: of one channel, after thread.read.
SELECT threads.* FROM thread_tags JOIN threads ON threads.id = thread_tags.thread_id
WHERE thread_tags.tag_id = @tag_id AND threads.channel_id = @channel_id AND threads.kind = 'thread'
    AND (sqlc.arg(state)::text = '' OR threads.state = sqlc.arg(state)::text)
    AND (sqlc.arg(cursor)::uuid IS NULL OR thread_tags.thread_id < @cursor AND threads.id < @cursor)
ORDER BY thread_tags.thread_id DESC LIMIT sqlc.arg('fetch')::bigint;

-- name: VisibleThreads :many
SELECT * FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]) AND channel_id = ANY(sqlc.arg(visible_channel_ids)::uuid[]) ORDER BY id;

-- name: ThreadsByID :many
-- visibility: for the server, to find who follows them.
SELECT * FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]);

-- name: LastSeqs :many
-- visibility: no content, and the caller decides on each thread.
-- The subquery hides the length of the list, for which PostgreSQL would plan each call anew.
SELECT id, last_seq, imported_seq, state FROM threads WHERE id = ANY((SELECT sqlc.arg(ids)::uuid[])::uuid[]);

-- name: ThreadsUnder :many
-- visibility: each row passes thread.read before it is shown.
SELECT * FROM threads WHERE parent_message_id = ANY(sqlc.arg(parent_ids)::uuid[]) ORDER BY id;

-- name: NewestThreads :many
SELECT newest.id FROM unnest(sqlc.arg(visible_channel_ids)::uuid[]) AS channel (id),
LATERAL (SELECT t.id FROM threads t WHERE t.channel_id = channel.id ORDER BY t.id DESC LIMIT sqlc.arg(per_channel)::bigint) newest;

-- name: LockThreads :many
-- visibility: for a write that is decided again under this lock.
SELECT * FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY id DESC FOR NO KEY UPDATE;

-- name: TryLockThreads :many
-- visibility: for a write that is decided again under this lock.
SELECT * FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]) ORDER BY id FOR NO KEY UPDATE SKIP LOCKED;

-- name: LockThreadsIfUnchanged :exec
-- visibility: returns nothing. It locks the threads, and fails if one is locked already or differs from the cache.
SELECT optimistic_attempt_failed('a thread') WHERE cardinality(sqlc.arg(ids)::uuid[]) > cardinality(ARRAY(
    SELECT id FROM threads
    WHERE id = ANY(sqlc.arg(ids)::uuid[])
        AND version = (sqlc.arg(versions)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)]
        AND last_seq = (sqlc.arg(last_seqs)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)]
        AND last_agent_id IS NOT DISTINCT FROM (sqlc.arg(agent_ids)::uuid[])[array_position(sqlc.arg(ids)::uuid[], id)]
    FOR NO KEY UPDATE SKIP LOCKED
));

-- name: QuotingThreads :many
-- visibility: ids only, to remove the quote.
SELECT id FROM threads WHERE title_message_id = $1;

-- name: TaggedThreads :many
-- visibility: ids only, to remove the tag.
SELECT thread_id FROM thread_tags WHERE tag_id = $1;

-- name: CreateThread :exec
WITH tagged AS (INSERT INTO thread_tags (thread_id, tag_id) SELECT $1, unnest($8::uuid[]))
INSERT INTO threads (id, channel_id, kind, title, title_source, title_message_id, parent_message_id, tag_ids, operator_agent_id, last_agent_id, created_by, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: UpdateThread :exec
WITH untagged AS (DELETE FROM thread_tags WHERE thread_id = $1 AND tag_id <> ALL($6::uuid[])),
    tagged AS (INSERT INTO thread_tags (thread_id, tag_id) SELECT $1, unnest($6::uuid[]) ON CONFLICT DO NOTHING)
UPDATE threads SET channel_id = $2, state = $3, title = $4, title_source = $5, tag_ids = $6, title_message_id = $7,
    parent_message_id = $8, version = version + 1
WHERE id = $1;

-- name: SetLastAgent :exec
UPDATE threads SET last_agent_id = $2 WHERE id = $1;

-- name: AdvanceThreads :exec
UPDATE threads SET
    last_seq = (sqlc.arg(last_seqs)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)],
    last_message_at = (sqlc.arg(times)::timestamptz[])[array_position(sqlc.arg(ids)::uuid[], id)]
WHERE id = ANY(sqlc.arg(ids)::uuid[]);
