-- name: ReleaseRequests :many
-- visibility: for owners, to whom the uploaders have shown these columns by asking.
SELECT id, original_name, size_bytes, mime_type, failure_reason, uploaded_by, release_requested_at FROM files
WHERE release_requested_at IS NOT NULL AND release_declined_at IS NULL AND scan_status = 'error'
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY id LIMIT sqlc.arg(max)::bigint;

-- name: CountReleaseRequests :one
-- visibility: a number for owners.
SELECT count(*) FROM files
WHERE release_requested_at IS NOT NULL AND release_declined_at IS NULL AND scan_status = 'error';
