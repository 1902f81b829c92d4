-- name: Space :one
-- visibility: read by id to decide on it, or after the decision.
SELECT * FROM spaces WHERE id = $1;

-- name: Spaces :many
-- visibility: each row passes space.read before it is shown.
SELECT * FROM spaces ORDER BY id;

-- name: CreateSpace :one
INSERT INTO spaces (id, name, name_key, default_operator_agent_id, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING *;

-- name: UpdateSpace :one
UPDATE spaces SET name = $2, name_key = $3, default_operator_agent_id = $4, retention_days = $5, version = version + 1
WHERE id = $1 RETURNING *;
