-- name: CountTranscriptAttempt :one
UPDATE files SET transcript_attempts = transcript_attempts + 1
WHERE id = $1 AND transcript_status = 'pending' AND deleted_at IS NULL RETURNING transcript_attempts;

-- name: PendingTranscripts :many
-- visibility: a job.
SELECT id FROM files WHERE transcript_status = 'pending' AND deleted_at IS NULL
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY id LIMIT sqlc.arg(max)::bigint;
