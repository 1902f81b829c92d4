-- name: InheritingChannels :many
-- visibility: ids only, for retention.
SELECT id FROM channels WHERE space_id IS NOT DISTINCT FROM sqlc.narg(space_id)::uuid AND retention_days IS NULL ORDER BY id;

-- name: DependentThreads :many
-- visibility: ids only, to remove what they hold of the messages.
SELECT t.id FROM threads t WHERE t.title_message_id = ANY(sqlc.arg(message_ids)::uuid[])
UNION SELECT t.id FROM threads t WHERE t.parent_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: EmptyThreads :many
-- visibility: ids only, for retention.
SELECT id FROM threads
WHERE channel_id = @channel_id AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
    AND kind = 'thread' AND first_seq > last_seq AND created_at < @before
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: TrimThreads :exec
UPDATE threads SET first_seq = (sqlc.arg(first_seqs)::bigint[])[array_position(sqlc.arg(ids)::uuid[], id)], version = version + 1
WHERE id = ANY(sqlc.arg(ids)::uuid[]);

-- name: RemoveThreads :exec
WITH untagged AS (DELETE FROM thread_tags WHERE thread_id = ANY(sqlc.arg(ids)::uuid[]))
DELETE FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]);
