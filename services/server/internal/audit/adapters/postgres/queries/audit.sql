-- name: Record :exec
INSERT INTO audit_log (id, occurred_at, action, actor_id, target_kind, target_id, details, correlation_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Entries :many
SELECT * FROM audit_log
WHERE (sqlc.arg(cursor)::uuid IS NULL OR id < @cursor) AND (sqlc.arg(action)::text = '' OR action = @action)
ORDER BY id DESC LIMIT sqlc.arg('fetch')::bigint;
