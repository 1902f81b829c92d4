-- name: SaveDrafts :exec
-- visibility: a write.
-- Each draft's files come as one text, because the rows of an array of arrays must have one length.
INSERT INTO drafts AS d (principal_id, thread_id, content_md, file_ids, updated_at, seq, event_id, correlation_id)
SELECT (sqlc.arg(principal_ids)::uuid[])[i], (sqlc.arg(thread_ids)::uuid[])[i], (sqlc.arg(contents)::text[])[i],
    string_to_array((sqlc.arg(file_lists)::text[])[i], ',')::uuid[], sqlc.arg(updated_at)::timestamptz,
    (SELECT take_event_seqs(cardinality(sqlc.arg(thread_ids)::uuid[]))) + i,
    (sqlc.arg(event_ids)::uuid[])[i], (sqlc.arg(correlation_ids)::uuid[])[i]
FROM generate_subscripts(sqlc.arg(thread_ids)::uuid[], 1) AS i
ON CONFLICT (principal_id, thread_id) DO UPDATE
SET deleted = false, content_md = excluded.content_md, file_ids = excluded.file_ids,
    updated_at = greatest(d.updated_at, excluded.updated_at),
    seq = excluded.seq, event_id = excluded.event_id, correlation_id = excluded.correlation_id;

-- name: DiscardDrafts :exec
-- visibility: a write.
-- The row stays, empty, so that a client that was away learns of it.
UPDATE drafts d
SET deleted = true, content_md = '', file_ids = '{}', updated_at = greatest(d.updated_at, sqlc.arg(updated_at)::timestamptz),
    seq = (SELECT take_event_seqs(cardinality(sqlc.arg(thread_ids)::uuid[]))) + i,
    event_id = (sqlc.arg(event_ids)::uuid[])[i], correlation_id = (sqlc.arg(correlation_ids)::uuid[])[i]
FROM generate_subscripts(sqlc.arg(thread_ids)::uuid[], 1) AS i
WHERE d.principal_id = (sqlc.arg(principal_ids)::uuid[])[i] AND d.thread_id = (sqlc.arg(thread_ids)::uuid[])[i] AND NOT d.deleted;

-- name: Drafts :many
-- visibility: one principal's own; the caller keeps those in readable threads.
SELECT * FROM drafts
WHERE principal_id = @principal_id AND NOT deleted
    AND thread_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY thread_id LIMIT @max::bigint;

-- name: FilesInDrafts :many
-- visibility: ids only, for the cleanup of files.
SELECT unnest(file_ids)::uuid FROM drafts WHERE principal_id = $1 AND NOT deleted;

-- name: ChangedDrafts :many
-- visibility: sync decides on each event when it delivers it.
SELECT * FROM drafts WHERE seq > @after AND seq <= @up_to ORDER BY seq LIMIT @max::bigint;

-- name: ChangedDraftsOf :many
-- visibility: sync decides on each event when it delivers it.
SELECT * FROM drafts WHERE principal_id = @principal_id AND seq > @after AND seq <= @up_to ORDER BY seq LIMIT @max::bigint;
