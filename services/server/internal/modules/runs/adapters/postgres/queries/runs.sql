-- name: Run :one
-- visibility: read by id to decide on it.
SELECT * FROM runs WHERE id = $1;

-- name: LockRun :one
-- visibility: for a write that is decided under this lock.
SELECT * FROM runs WHERE id = $1 FOR NO KEY UPDATE;

-- name: Runs :many
SELECT * FROM runs
WHERE CASE
        -- The query Files of the module files gives the reason for these cases and for the number.
        WHEN cardinality(@visible_channel_ids::uuid[]) = 1 THEN channel_id = (@visible_channel_ids::uuid[])[1]
        WHEN cardinality(@visible_channel_ids::uuid[]) <= 32 THEN channel_id = ANY(@visible_channel_ids::uuid[])
        ELSE channel_id IN (SELECT unnest(@visible_channel_ids::uuid[])) END
    AND (sqlc.arg(thread_id)::uuid IS NULL OR thread_id = @thread_id)
    AND (sqlc.arg(message_id)::uuid IS NULL OR triggering_message_id = @message_id)
    AND (sqlc.arg(agent_id)::uuid IS NULL OR agent_id = @agent_id)
    AND (sqlc.arg(root_run_id)::uuid IS NULL OR id = @root_run_id OR root_run_id = @root_run_id)
    AND (sqlc.arg(state)::text = '' OR state = sqlc.arg(state)::text)
    AND (NOT sqlc.arg(active)::boolean OR state IN ('queued', 'running', 'waiting_input'))
    AND (NOT sqlc.arg(ended)::boolean OR finished_at IS NOT NULL)
    AND (sqlc.arg(cursor)::uuid IS NULL OR CASE WHEN sqlc.arg(ended)::boolean
        -- If the run of the cursor has left, the one that began before it stands in.
        THEN (finished_at, id) < ((
            SELECT last.finished_at FROM runs last WHERE last.id <= @cursor AND last.finished_at IS NOT NULL
            ORDER BY last.id DESC LIMIT 1), @cursor)
        ELSE id < @cursor END)
-- The statement is planned with its values, so each order has its index.
ORDER BY CASE WHEN sqlc.arg(ended)::boolean THEN finished_at END DESC, id DESC LIMIT sqlc.arg('fetch')::bigint;

-- name: ActiveRunsIn :many
-- visibility: of threads that the caller has found readable.
SELECT * FROM runs WHERE thread_id = ANY(sqlc.arg(thread_ids)::uuid[]) AND state IN ('queued', 'running', 'waiting_input');

-- name: ActiveRunsOfAgent :many
-- visibility: only the calling agent's own.
SELECT id, state, delivered_at, thread_id, trigger_thread_id FROM runs
WHERE agent_id = $1 AND state IN ('queued', 'running', 'waiting_input');

-- name: ActiveRunsInvolving :many
-- visibility: for the server, to check their rights again.
SELECT * FROM runs
WHERE state IN ('queued', 'running', 'waiting_input') AND (
    agent_id = ANY(sqlc.arg(principal_ids)::uuid[]) OR triggered_by = ANY(sqlc.arg(principal_ids)::uuid[])
    OR thread_id = @thread_id OR trigger_thread_id = @thread_id)
ORDER BY id;

-- name: RunsAwaiting :many
-- visibility: for the server, when a file gets ready.
SELECT id FROM runs
WHERE awaited_files IS NOT NULL AND awaited_files @> jsonb_build_array(jsonb_build_object('file_id', sqlc.arg(file_id)::uuid))
ORDER BY id;

-- name: OverdueRuns :many
-- visibility: for the server. Only time in which the API was up counts.
SELECT id FROM runs
WHERE state IN ('queued', 'running', 'waiting_input') AND least(deadline, cancel_deadline) <= (SELECT alive_at FROM run_heartbeat)
ORDER BY id;

-- name: WasRetried :one
-- visibility: of a run that the caller controls.
SELECT EXISTS (SELECT FROM runs WHERE retry_of = $1);

-- name: ChainLength :one
-- visibility: a number, for the server.
SELECT 1 + count(*) FROM runs WHERE root_run_id = $1;

-- name: LastOfChains :many
-- visibility: by id, for the automations that wait for them.
-- The active run comes first whatever its id, since the clocks of nodes differ.
SELECT DISTINCT ON (asked.id) asked.id AS asked_id, sqlc.embed(runs)
FROM runs asked
JOIN runs ON runs.id = asked.id OR runs.root_run_id = coalesce(asked.root_run_id, asked.id)
WHERE asked.id = ANY(@run_ids::uuid[])
ORDER BY asked.id, runs.finished_at IS NOT NULL, runs.root_run_id IS NULL, runs.id DESC;

-- name: InsertRun :exec
INSERT INTO runs (
    id, thread_id, channel_id, agent_id, triggered_by, triggering_message_id, trigger_thread_id, anchor_message_id,
    retry_of, cause, parent_run_id, root_run_id, state, invocation_held_until, deadline, queued_at, awaited_files,
    missing_files, about_message_ids)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'queued', $13, $14, $15, $16, $17, $18);

-- name: UpdateRun :exec
UPDATE runs SET state = $2, state_reason = $3, invocation_held_until = $4, input_message_id = $5,
    deadline = $6, cancel_requested_at = $7, cancel_deadline = $8, reply_message_id = $9, usage = $10,
    finished_by_agent = $11, version = $12, started_at = $13, finished_at = $14, detail = $15,
    progress_seq = $16, status_line = $17, text_kept_bytes = $18, text_reported_bytes = $19, dropped_steps = $20,
    awaited_files = $21, missing_files = $22, setup = $23, queue_reason = $24
WHERE id = $1;

-- name: SetDelivered :exec
UPDATE runs SET delivered_at = $2 WHERE id = $1;

-- name: MoveRuns :exec
UPDATE runs SET channel_id = $2 WHERE thread_id = $1;

-- name: Followups :many
-- visibility: of one run, for the server or that run's agent.
SELECT * FROM run_followups WHERE run_id = $1 ORDER BY thread_seq;

-- name: SaveFollowup :exec
INSERT INTO run_followups (run_id, message_id, author_id, thread_seq, status, sent_at, held, earlier_message_ids)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (run_id, message_id) DO UPDATE SET status = excluded.status, held = excluded.held,
    earlier_message_ids = excluded.earlier_message_ids;

-- name: People :many
SELECT person_id FROM run_people WHERE run_id = $1;

-- name: AddPeople :exec
INSERT INTO run_people (run_id, person_id) SELECT @run_id, unnest(sqlc.arg(person_ids)::uuid[]) ON CONFLICT DO NOTHING;

-- name: InvocationKey :one
SELECT secret FROM invocation_key;

-- name: LockHeartbeat :one
SELECT alive_at FROM run_heartbeat FOR UPDATE;

-- name: SetHeartbeat :exec
UPDATE run_heartbeat SET alive_at = greatest(alive_at, sqlc.arg(now)::timestamptz);

-- name: ExtendDeadlines :exec
-- Adds the downtime, but never more than a fresh deadline would give. The
-- expiry of a question is on its card, and stays.
UPDATE runs SET
    deadline = CASE state
        WHEN 'queued' THEN least(deadline + (sqlc.arg(now)::timestamptz - sqlc.arg(down_since)::timestamptz), sqlc.arg(queued_deadline)::timestamptz)
        WHEN 'running' THEN sqlc.arg(running_deadline)::timestamptz
        ELSE deadline END,
    cancel_deadline = CASE WHEN cancel_deadline IS NOT NULL THEN sqlc.arg(cancel_deadline)::timestamptz END
WHERE state IN ('queued', 'running', 'waiting_input');

-- name: CountActive :one
-- visibility: numbers only, for metrics.
SELECT count(*) AS active, count(invocation_held_until) AS held FROM runs WHERE state IN ('queued', 'running', 'waiting_input');
