-- name: NewEpoch :exec
UPDATE event_counter SET sync_epoch = gen_random_uuid();
