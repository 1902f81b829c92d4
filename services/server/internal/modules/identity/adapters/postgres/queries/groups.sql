-- name: Group :one
SELECT * FROM groups WHERE id = $1;

-- name: Groups :many
SELECT * FROM groups ORDER BY id;

-- name: CreateGroup :one
INSERT INTO groups (id, name, name_key, created_at) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: RenameGroup :one
UPDATE groups SET name = $2, name_key = $3, version = version + 1 WHERE id = $1 RETURNING *;

-- name: DeleteGroup :exec
DELETE FROM groups WHERE id = $1;

-- name: AddGroupMember :execrows
INSERT INTO group_members (group_id, principal_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RemoveGroupMember :execrows
DELETE FROM group_members WHERE group_id = $1 AND principal_id = $2;
