-- name: NewEpoch :exec
UPDATE event_counter SET sync_epoch = gen_random_uuid();

-- name: LockHistory :exec
-- The row of the counter would not do, because it must be locked last.
SELECT pg_advisory_xact_lock(hashtextextended('eventlog.history', 0));

-- name: History :one
SELECT timeline, server_started, resumed_seq, loss_handled, last_seq FROM event_counter;

-- name: SetHistory :exec
UPDATE event_counter SET timeline = $1, server_started = $2, resumed_seq = $3, loss_handled = $4;
