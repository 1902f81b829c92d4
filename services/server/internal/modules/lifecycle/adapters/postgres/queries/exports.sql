-- name: LockRequester :exec
-- The requests of one person take turns, so that two at once neither pass the limit nor make two exports.
SELECT pg_advisory_xact_lock(hashtextextended('exports ' || sqlc.arg(requester_id)::uuid::text, 0));

-- name: ExportsOf :many
SELECT * FROM exports
WHERE requester_id = @requester_id AND (expires_at IS NULL OR expires_at > @now::timestamptz)
ORDER BY created_at DESC, id DESC;

-- name: Export :one
SELECT * FROM exports
WHERE id = @id AND requester_id = @requester_id AND (expires_at IS NULL OR expires_at > @now::timestamptz);

-- name: QueueExport :one
-- One that has ended keeps its id, so that a second click after a quick export does not take the first one away.
INSERT INTO exports (id, requester_id, channel_id, person_id, state, created_at, alive_at)
VALUES (@id, @requester_id, @channel_id, @person_id, 'queued', @now, @now)
ON CONFLICT (requester_id, (coalesce(channel_id, person_id))) DO UPDATE
SET state = 'queued', reason = '', build_id = NULL, attempts = 0, percent = 0, message_count = 0, file_count = 0,
    created_at = @now, alive_at = @now, expires_at = NULL
RETURNING *;

-- name: DeleteExport :exec
DELETE FROM exports WHERE id = @id;
