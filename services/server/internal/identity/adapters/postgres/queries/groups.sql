-- name: Group :one
SELECT * FROM groups WHERE id = $1;

-- name: Groups :many
SELECT * FROM groups WHERE sqlc.arg(cursor)::uuid IS NULL OR id > @cursor ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: CreateGroup :one
INSERT INTO groups (id, name, name_key, created_at) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: RenameGroup :one
UPDATE groups SET name = $2, name_key = $3, version = version + 1 WHERE id = $1 RETURNING *;

-- name: DeleteGroup :exec
DELETE FROM groups WHERE id = $1;

-- name: GroupMembers :many
SELECT * FROM principals
WHERE (sqlc.arg(built_in)::boolean AND kind = 'user' AND NOT disabled
        OR id IN (SELECT principal_id FROM group_members WHERE group_id = @group_id))
    AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: AddGroupMember :execrows
INSERT INTO group_members (group_id, principal_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: RemoveGroupMember :execrows
DELETE FROM group_members WHERE group_id = $1 AND principal_id = $2;
