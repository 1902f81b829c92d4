-- name: AddFollower :exec
INSERT INTO event_followers (name) VALUES (@name) ON CONFLICT DO NOTHING;

-- name: LockFollower :one
SELECT f.seq, f.sync_epoch, (SELECT last_seq FROM event_counter)::bigint AS last_seq
FROM event_followers f WHERE f.name = @name FOR UPDATE;

-- name: MoveFollower :exec
UPDATE event_followers SET seq = @seq, sync_epoch = @sync_epoch WHERE name = @name;
