-- name: GroupsOf :many
SELECT groups.* FROM groups JOIN group_members m ON m.group_id = groups.id WHERE m.principal_id = $1 ORDER BY groups.id;

-- name: ErasePerson :one
-- Tokens stay without their names, because runs and other tokens refer to them.
WITH no_identity AS (DELETE FROM identities WHERE identities.principal_id = @id),
    no_logins AS (DELETE FROM logins WHERE logins.principal_id = @id),
    no_links AS (DELETE FROM sign_in_links WHERE sign_in_links.principal_id = @id),
    no_notices AS (DELETE FROM sign_in_notices WHERE sign_in_notices.principal_id = @id),
    no_groups AS (DELETE FROM group_members WHERE group_members.principal_id = @id),
    no_names AS (UPDATE tokens SET name = '' WHERE tokens.principal_id = @id)
UPDATE principals
SET handle = CASE WHEN erased THEN handle ELSE @handle END, display_name = @display_name, erased = true,
    is_owner = false, avatar_file_id = NULL, password_hash = NULL, time_zone = '', expires_at = NULL,
    awaits_sign_in = false, imported_email = '', invitation_id = NULL, version = version + 1
WHERE principals.id = @id RETURNING *;
