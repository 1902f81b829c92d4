-- name: MemberByID :many
SELECT sqlc.embed(principals),
    ARRAY(SELECT group_id FROM group_members WHERE principal_id = principals.id)::uuid[] AS group_ids
FROM principals WHERE id = $1;

-- name: MembersByHandles :many
SELECT sqlc.embed(principals),
    ARRAY(SELECT group_id FROM group_members WHERE principal_id = principals.id)::uuid[] AS group_ids
FROM principals WHERE handle = ANY(sqlc.arg(handles)::text[]) ORDER BY id;

-- name: AllMembers :many
SELECT sqlc.embed(principals),
    ARRAY(SELECT group_id FROM group_members WHERE principal_id = principals.id)::uuid[] AS group_ids
FROM principals ORDER BY id;

-- name: Principal :one
SELECT * FROM principals WHERE id = $1;

-- name: PrincipalByHandle :one
SELECT * FROM principals WHERE handle = $1;

-- name: Principals :many
SELECT * FROM principals
WHERE kind = @kind AND (is_owner OR NOT sqlc.arg(owners_only)::boolean) AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: CreatePrincipal :one
INSERT INTO principals (id, kind, handle, display_name, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING *;

-- name: UpdatePrincipal :one
UPDATE principals SET display_name = $2, disabled = $3, is_owner = $4, avatar_file_id = $5, version = version + 1
WHERE id = $1 RETURNING *;

-- name: HasActiveOwner :one
SELECT EXISTS (SELECT FROM principals WHERE is_owner AND NOT disabled);

-- name: Expand :many
SELECT id FROM principals
WHERE NOT disabled AND (
    principals.id = @subject_id
    OR kind = 'user' AND EXISTS (SELECT FROM groups WHERE groups.id = @subject_id AND built_in)
    OR principals.id IN (SELECT principal_id FROM group_members WHERE group_id = @subject_id))
ORDER BY id;
