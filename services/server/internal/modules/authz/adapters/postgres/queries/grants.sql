-- name: GrantsTo :many
SELECT * FROM grants WHERE subject_id = ANY(sqlc.arg(subject_ids)::uuid[]) AND revoked_at IS NULL ORDER BY id;

-- name: GrantsAlong :many
SELECT * FROM grants
WHERE revoked_at IS NULL AND (target_id IS NULL OR target_id = @space_id OR target_id = @channel_id) ORDER BY id;

-- name: GrantOutlines :many
SELECT subject_id, target_id, expires_at FROM grants WHERE revoked_at IS NULL;

-- name: Grant :one
SELECT * FROM grants WHERE id = $1;

-- name: Grants :many
SELECT * FROM grants
WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > @now)
    AND (sqlc.arg(target_kind)::text = '' OR target_kind = sqlc.arg(target_kind)::text)
    AND (sqlc.arg(target_id)::uuid IS NULL OR target_id = @target_id)
    AND (sqlc.arg(subject_id)::uuid IS NULL OR subject_id = @subject_id)
    AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: CreateGrant :one
INSERT INTO grants (id, subject_kind, subject_id, target_kind, target_id, level, capabilities, reason, created_by, created_at, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING *;

-- name: RevokeGrants :many
UPDATE grants SET revoked_at = @now WHERE (id = @id OR subject_id = @subject_id) AND revoked_at IS NULL RETURNING *;

-- name: AnyUnannouncedExpiry :one
SELECT EXISTS (SELECT FROM grants WHERE expires_at <= @now AND revoked_at IS NULL AND NOT expiry_announced);

-- name: MarkExpiriesAnnounced :many
UPDATE grants SET expiry_announced = true WHERE expires_at <= @now AND revoked_at IS NULL AND NOT expiry_announced RETURNING *;
