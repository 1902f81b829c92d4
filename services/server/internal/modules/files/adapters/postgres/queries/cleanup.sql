-- name: ExpiredSessions :many
SELECT file_id FROM file_upload_sessions
WHERE state = 'open' AND expires_at <= @now AND file_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY file_id LIMIT sqlc.arg(max)::bigint;

-- name: DueForReview :many
SELECT file_id FROM file_upload_sessions
WHERE review_at <= @now AND file_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY file_id LIMIT sqlc.arg(max)::bigint;

-- name: EndReview :exec
UPDATE file_upload_sessions SET review_at = NULL WHERE file_id = $1;

-- name: DueForPurge :many
-- visibility: a job; ids only.
SELECT id FROM files
WHERE purge_due AND (purge_refused_at IS NULL OR purge_refused_at <= @refused_before)
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY id LIMIT sqlc.arg(max)::bigint;

-- name: SetPurgeDue :exec
UPDATE files SET purge_due = true WHERE id = $1;

-- name: Purged :exec
-- A file that was deleted during the purge stays due.
UPDATE files SET purge_due = false, purge_refused_at = NULL
WHERE id = $1 AND (deleted_at IS NOT NULL) = sqlc.arg(was_deleted)::boolean;

-- name: PurgeRefused :exec
-- A file that was deleted during the purge is tried again at once.
UPDATE files SET purge_due = true, purge_refused_at = $2
WHERE id = $1 AND (deleted_at IS NOT NULL) = sqlc.arg(was_deleted)::boolean;

-- name: LongDeleted :many
-- visibility: a job; ids only.
SELECT id FROM files
WHERE deleted_at <= @before AND purge_refused_at IS NULL
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY id LIMIT sqlc.arg(max)::bigint;

-- name: DropFile :exec
DELETE FROM files WHERE id = $1;

-- name: MayDelete :one
-- A backup holds this lock from before its snapshot until it has copied the objects.
SELECT pg_try_advisory_xact_lock_shared(7089064226119771243);
