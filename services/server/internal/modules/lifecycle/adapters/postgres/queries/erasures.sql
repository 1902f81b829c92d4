-- name: Erasure :one
SELECT * FROM erasures WHERE person_id = $1;

-- name: LockErasure :one
SELECT * FROM erasures WHERE person_id = $1 FOR UPDATE;

-- name: BeginErasure :one
INSERT INTO erasures (person_id, with_messages, requested_by, requested_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (person_id) DO UPDATE
SET with_messages = excluded.with_messages, requested_by = excluded.requested_by, requested_at = excluded.requested_at,
    sweep = '', position = '', sweeps_done = 0, sweeps = 0, finished_at = NULL
RETURNING *;

-- name: UnfinishedErasures :many
SELECT person_id FROM erasures WHERE finished_at IS NULL ORDER BY requested_at;

-- name: AdvanceErasure :exec
UPDATE erasures
SET sweep = @sweep, position = @position, sweeps_done = @sweeps_done, sweeps = @sweeps,
    deleted_messages = deleted_messages + @deleted_messages
WHERE person_id = @person_id;

-- name: FinishErasure :exec
UPDATE erasures SET finished_at = $2 WHERE person_id = $1;
