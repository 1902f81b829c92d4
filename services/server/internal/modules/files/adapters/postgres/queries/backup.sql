-- name: PauseDeletion :exec
-- The lock that MayDelete tries.
SELECT pg_advisory_lock(7089064226119771243);

-- name: FilesToSave :many
-- visibility: for a backup, which holds everything.
SELECT f.id, f.object_key, f.sha256, f.size_bytes, f.upload_state, f.scan_status, f.thumbnails, s.storage_upload_id
FROM files f JOIN file_upload_sessions s ON s.file_id = f.id
WHERE f.deleted_at IS NULL AND s.state = 'completed' ORDER BY f.id;

-- name: ForgetParts :exec
WITH forgotten AS (
    DELETE FROM file_upload_parts WHERE file_id IN (SELECT file_id FROM file_upload_sessions WHERE state = 'open')
)
UPDATE file_upload_sessions SET storage_upload_id = NULL WHERE storage_upload_id IS NOT NULL;
