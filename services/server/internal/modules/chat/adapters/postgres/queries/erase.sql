-- name: NoteTitle :exec
-- visibility: a write.
WITH earlier AS (
    UPDATE thread_titlers SET latest = false WHERE thread_id = @thread_id AND principal_id <> @principal_id
)
INSERT INTO thread_titlers (thread_id, principal_id, latest) VALUES (@thread_id, @principal_id, true)
ON CONFLICT (thread_id, principal_id) DO UPDATE SET latest = true;

-- name: ThreadWindowEnd :many
-- visibility: an id only.
SELECT id FROM threads WHERE id > @after ORDER BY id LIMIT 1 OFFSET @max::bigint;

-- name: ThreadsEverTitledBy :many
-- visibility: ids only, for an erasure.
SELECT t.id FROM threads t
WHERE t.id > @after AND t.id <= @up_to AND t.title_source = 'user' AND (t.created_by = @person_id
    OR t.channel_id = ANY(sqlc.arg(channel_ids)::uuid[])
    OR EXISTS (SELECT FROM thread_titlers g WHERE g.thread_id = t.id AND g.principal_id = @person_id))
ORDER BY t.id LIMIT @max::bigint;

-- name: ThreadsLastTitledBy :many
-- visibility: ids only, for an erasure.
SELECT t.id FROM threads t
WHERE t.id = ANY(sqlc.arg(thread_ids)::uuid[]) AND t.title_source = 'user'
    AND (t.channel_id = ANY(sqlc.arg(channel_ids)::uuid[]) OR sqlc.arg(person_id)::uuid = coalesce(
        (SELECT g.principal_id FROM thread_titlers g WHERE g.thread_id = t.id AND g.latest), t.created_by));
