-- name: InsertFile :exec
INSERT INTO files (id, object_key, sha256, size_bytes, declared_mime_type, original_name, name_key,
    uploaded_by, purpose, scope_channel_id, created_at, run_id, imported)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- name: LockFiles :exec
-- visibility: takes locks and returns nothing.
SELECT FROM files WHERE id = ANY(@ids::uuid[]) ORDER BY id FOR UPDATE;

-- name: Records :many
-- visibility: by id, for the decision of the caller or after it.
-- Returns those files and the attachments of those messages, without the extracted text.
SELECT f.id, f.object_key, f.sha256, f.size_bytes, f.mime_type, f.original_name, f.uploaded_by, f.run_id, f.purpose,
    f.scope_channel_id, f.upload_state, f.scan_status, f.failure_reason, f.wait_reason, f.width, f.height,
    f.metadata_removed, f.location_may_remain, f.thumbnails, f.release_requested_at, f.release_declined_at,
    f.text_status, f.text_failure, f.text_truncated, f.text_due_at, f.second_look_due,
    f.duration_ms, f.transcript_status, f.transcript_text, f.transcript_source, f.transcript_language,
    f.transcript_attempts, f.purge_due, f.purge_refused_at, f.lost_at, f.created_at, f.deleted_at,
    sqlc.embed(s), a.message_id, a.thread_id, a.channel_id, coalesce(a.position, 0)::bigint AS position
FROM files f
JOIN file_upload_sessions s ON s.file_id = f.id
LEFT JOIN message_attachments a ON a.file_id = f.id
WHERE f.id = ANY(sqlc.arg(ids)::uuid[] || ARRAY(
    SELECT file_id FROM message_attachments WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[])))
ORDER BY f.id;

-- name: SaveFile :exec
UPDATE files SET object_key = $2, sha256 = $3, size_bytes = $4, mime_type = $5, upload_state = $6,
    scan_status = $7, failure_reason = $8, wait_reason = $9, width = $10, height = $11,
    metadata_removed = $12, thumbnails = $13, purge_due = $14, location_may_remain = $15, release_requested_at = $16,
    text_status = $17, text_failure = $18, text_truncated = $19,
    duration_ms = $20, transcript_status = $21, transcript_text = $22, transcript_source = $23, transcript_language = $24,
    release_declined_at = $25
WHERE id = $1;

-- name: MarkDeleted :exec
UPDATE files SET deleted_at = $2, original_name = '', name_key = '', purge_due = true, purge_refused_at = NULL,
    release_requested_at = NULL, text_status = 'none', text_due_at = NULL, extracted_text = NULL,
    transcript_status = 'none', transcript_text = NULL, transcript_language = NULL, declared_mime_type = NULL
WHERE id = $1;

-- name: UnsetAvatars :many
-- visibility: the pictures of the caller that are on their way or were refused.
SELECT id FROM files
WHERE uploaded_by = $1 AND purpose = 'avatar' AND deleted_at IS NULL
    AND scan_status NOT IN ('clean', 'skipped') AND id < @older_than;
