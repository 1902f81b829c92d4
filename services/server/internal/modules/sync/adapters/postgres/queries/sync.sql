-- name: PutDraft :one
INSERT INTO drafts (id, principal_id, thread_id, content_md, file_ids, updated_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (principal_id, thread_id) DO UPDATE
SET content_md = excluded.content_md, file_ids = excluded.file_ids, updated_at = excluded.updated_at
RETURNING id;

-- name: DeleteDraft :many
DELETE FROM drafts WHERE principal_id = $1 AND thread_id = $2 RETURNING id;

-- name: Drafts :many
-- visibility: one principal's own; the caller keeps those in readable threads.
SELECT * FROM drafts WHERE principal_id = $1 ORDER BY thread_id;

-- name: FilesInDrafts :many
-- visibility: ids only, for the cleanup of files.
SELECT unnest(file_ids)::uuid FROM drafts WHERE principal_id = $1;

-- name: PutReadState :many
INSERT INTO read_states AS r (principal_id, thread_id, last_read_seq, updated_at) VALUES (@principal_id, @thread_id, @last_read_seq, @updated_at)
ON CONFLICT (principal_id, thread_id) DO UPDATE SET last_read_seq = excluded.last_read_seq, updated_at = excluded.updated_at
WHERE r.last_read_seq < excluded.last_read_seq OR sqlc.arg(may_go_back)::boolean AND r.last_read_seq > excluded.last_read_seq
RETURNING last_read_seq;

-- name: ReadStates :many
SELECT thread_id, last_read_seq FROM read_states WHERE principal_id = @principal_id AND thread_id = ANY(sqlc.arg(thread_ids)::uuid[]);

-- name: LastReadThreads :many
SELECT thread_id FROM read_states WHERE principal_id = @principal_id ORDER BY updated_at DESC LIMIT sqlc.arg('fetch')::bigint;
