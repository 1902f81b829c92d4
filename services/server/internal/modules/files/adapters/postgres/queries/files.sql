-- name: InsertFile :exec
INSERT INTO files (id, object_key, sha256, size_bytes, declared_mime_type, original_name, name_key,
    uploaded_by, purpose, scope_channel_id, created_at, run_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: LockFiles :exec
-- visibility: takes locks and returns nothing.
SELECT FROM files WHERE id = ANY(@ids::uuid[]) ORDER BY id FOR UPDATE;

-- name: Records :many
-- visibility: by id, for the decision of the caller or after it.
SELECT sqlc.embed(f), sqlc.embed(s), a.message_id, a.thread_id, a.channel_id
FROM files f
JOIN file_upload_sessions s ON s.file_id = f.id
LEFT JOIN message_attachments a ON a.file_id = f.id
WHERE f.id = ANY(@ids::uuid[]) ORDER BY f.id;

-- name: SaveFile :exec
UPDATE files SET object_key = $2, sha256 = $3, size_bytes = $4, mime_type = $5, upload_state = $6,
    scan_status = $7, failure_reason = $8, wait_reason = $9, width = $10, height = $11,
    metadata_removed = $12, thumbnails = $13, purge_due = $14
WHERE id = $1;

-- name: MarkDeleted :exec
UPDATE files SET deleted_at = $2, original_name = '', name_key = '', transcript_text = NULL,
    purge_due = true, purge_refused_at = NULL
WHERE id = $1;

-- name: UnsetAvatars :many
-- visibility: the pictures of the caller that are on their way or were refused.
SELECT id FROM files
WHERE uploaded_by = $1 AND purpose = 'avatar' AND deleted_at IS NULL
    AND scan_status NOT IN ('clean', 'skipped') AND id < @older_than;
