-- name: ChannelsNearGuests :many
-- visibility: the input of the decision which channels a guest reads.
SELECT * FROM channels
WHERE has_guests
    OR space_id IS NOT NULL AND cardinality(sqlc.arg(principal_ids)::uuid[]) > 0
    OR member_ids && sqlc.arg(principal_ids)::uuid[]
ORDER BY id;

-- name: MarkGuests :one
UPDATE channels SET has_guests = $2, version = version + 1 WHERE id = $1 RETURNING *;
