-- name: Claim :execrows
-- Waits for a concurrent request with the same key, then takes the key if that
-- one rolled back or has expired.
INSERT INTO idempotency_keys (principal_id, key, request_sha256, expires_at)
VALUES (@principal_id, @key, @request_sha256, @expires_at)
ON CONFLICT (principal_id, key) DO UPDATE
SET request_sha256 = excluded.request_sha256, expires_at = excluded.expires_at
WHERE idempotency_keys.expires_at <= @now;

-- name: Store :exec
UPDATE idempotency_keys SET status = @status, body = @body, checks = @checks, quoted_ids = @quoted_ids, redacted = false
WHERE principal_id = @principal_id AND key = @key;

-- name: Stored :one
-- visibility: only the caller's own answer, whose checks a replay repeats.
SELECT request_sha256, status, body, checks, redacted FROM idempotency_keys
WHERE principal_id = @principal_id AND key = @key;

-- name: DeleteExpired :exec
DELETE FROM idempotency_keys WHERE expires_at <= @now;

-- name: Redact :exec
UPDATE idempotency_keys SET body = NULL, quoted_ids = NULL, redacted = true WHERE quoted_ids && @ids::uuid[];
