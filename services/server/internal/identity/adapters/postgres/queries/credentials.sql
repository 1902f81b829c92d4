-- name: CreateToken :one
INSERT INTO tokens (id, principal_id, name, secret_sha256, scopes, created_by, created_at, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *;

-- name: Token :one
SELECT * FROM tokens WHERE id = $1;

-- name: TokenBySecret :one
SELECT * FROM tokens WHERE secret_sha256 = $1 AND revoked_at IS NULL;

-- name: Tokens :many
SELECT * FROM tokens
WHERE revoked_at IS NULL
    AND (sqlc.arg(principal_id)::uuid IS NULL OR principal_id = @principal_id)
    AND (sqlc.arg(created_by)::uuid IS NULL OR created_by = @created_by)
    AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: RevokeTokens :execrows
UPDATE tokens SET revoked_at = @now WHERE (id = @id OR principal_id = @principal_id) AND revoked_at IS NULL;

-- name: TouchToken :exec
-- Skips a locked row: recording a use must never make a request wait.
UPDATE tokens SET last_used_at = @now
WHERE tokens.id = (SELECT t.id FROM tokens t WHERE t.id = @id FOR NO KEY UPDATE SKIP LOCKED);

-- name: CreateLogin :execrows
-- Stores nothing if the password has changed since it was verified.
INSERT INTO logins (secret_sha256, principal_id, expires_at)
SELECT @secret_sha256, id, @expires_at FROM principals
WHERE id = @principal_id AND NOT disabled AND password_hash IS NOT DISTINCT FROM @password_hash FOR SHARE;

-- name: LoginBySecret :one
SELECT * FROM logins WHERE secret_sha256 = $1;

-- name: DeleteLogin :exec
DELETE FROM logins WHERE secret_sha256 = $1;

-- name: DeleteLogins :exec
DELETE FROM logins WHERE principal_id = @principal_id AND secret_sha256 IS DISTINCT FROM @keep;

-- name: SetPassword :exec
UPDATE principals SET password_hash = $2 WHERE id = $1;

-- name: CountAttempt :one
INSERT INTO login_attempts AS a (handle_sha256, attempts, expires_at) VALUES (@handle_sha256, 1, @expires_at)
ON CONFLICT (handle_sha256) DO UPDATE
SET attempts = CASE WHEN a.expires_at <= sqlc.arg(now)::timestamptz THEN 1 ELSE a.attempts + 1 END,
    expires_at = CASE WHEN a.expires_at <= sqlc.arg(now)::timestamptz THEN excluded.expires_at ELSE a.expires_at END
RETURNING attempts, expires_at;

-- name: ForgetAttempts :exec
DELETE FROM login_attempts WHERE handle_sha256 = $1;

-- name: CreateLink :exec
INSERT INTO sign_in_links (secret_sha256, principal_id, expires_at) VALUES ($1, $2, $3);

-- name: Link :one
SELECT principal_id FROM sign_in_links WHERE secret_sha256 = @secret_sha256 AND expires_at > @now;

-- name: DeleteLinks :exec
DELETE FROM sign_in_links WHERE principal_id IS NOT DISTINCT FROM $1;

-- name: DeleteExpired :exec
WITH old_logins AS (DELETE FROM logins WHERE logins.expires_at <= @now),
    old_links AS (DELETE FROM sign_in_links WHERE sign_in_links.expires_at <= @now)
DELETE FROM login_attempts WHERE login_attempts.expires_at <= @now;
