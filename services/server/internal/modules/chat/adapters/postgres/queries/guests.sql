-- name: ChannelsNearGuests :many
-- visibility: the input of the decision which channels a guest reads.
SELECT * FROM channels
WHERE (has_guests OR space_id IS NOT NULL OR member_ids && sqlc.arg(principal_ids)::uuid[])
    AND (sqlc.arg(space_id)::uuid IS NULL OR space_id = @space_id)
    AND (sqlc.arg(channel_id)::uuid IS NULL OR id = @channel_id)
ORDER BY id;

-- name: MarkGuests :one
UPDATE channels SET has_guests = $2, version = version + 1 WHERE id = $1 RETURNING *;
