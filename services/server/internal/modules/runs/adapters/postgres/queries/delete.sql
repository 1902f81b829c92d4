-- name: ThreadsOfRunsTriggeredBy :many
-- visibility: ids only, when messages are deleted.
SELECT DISTINCT thread_id FROM runs WHERE triggering_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: ActiveRunsTouching :many
-- visibility: ids only, when messages are deleted.
-- taken_back says that the run has taken over from one whose trigger is among the messages.
SELECT r.id, EXISTS (
    SELECT FROM runs earlier
    WHERE earlier.triggering_message_id = ANY(sqlc.arg(message_ids)::uuid[])
        AND coalesce(earlier.root_run_id, earlier.id) = r.root_run_id) AS taken_back
FROM runs r
WHERE r.thread_id = ANY(sqlc.arg(thread_ids)::uuid[]) AND r.state IN ('queued', 'running', 'waiting_input')
ORDER BY r.id;

-- name: RunsAwaitingFilesOf :many
-- visibility: ids only, when messages are deleted.
SELECT id FROM runs
WHERE awaited_files IS NOT NULL AND awaited_files @> ANY(ARRAY(
    SELECT jsonb_build_array(jsonb_build_object('message_id', m)) FROM unnest(sqlc.arg(message_ids)::uuid[]) AS m))
ORDER BY id;

-- name: EraseDetails :many
-- visibility: a write.
UPDATE runs SET detail = '', version = version + 1
WHERE triggering_message_id = ANY(sqlc.arg(message_ids)::uuid[]) AND detail <> ''
RETURNING id;

-- name: RunsShownBy :many
-- visibility: ids only, when messages are deleted.
SELECT id FROM runs
WHERE anchor_message_id = ANY(sqlc.arg(message_ids)::uuid[]) OR reply_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: ClearReports :exec
UPDATE runs SET detail = '', status_line = '', text_kept_bytes = 0, version = version + 1, progress_seq = progress_seq + 1
WHERE id = ANY(sqlc.arg(run_ids)::uuid[]);

-- name: EraseProgress :exec
WITH erased_text AS (DELETE FROM run_text WHERE run_text.run_id = ANY(sqlc.arg(run_ids)::uuid[]))
DELETE FROM run_steps WHERE run_steps.run_id = ANY(sqlc.arg(run_ids)::uuid[]);

-- name: RunsBegunBy :many
-- visibility: ids only, when messages leave.
-- The cards and the reply of a run lie behind its anchor, so they never leave before it.
SELECT id, state FROM runs
WHERE triggering_message_id = ANY(sqlc.arg(message_ids)::uuid[]) OR anchor_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: RemoveFollowups :exec
DELETE FROM run_followups WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: LockRunsEndedBefore :many
-- visibility: ids only, for retention.
SELECT id FROM runs WHERE finished_at < @before ORDER BY finished_at, id LIMIT sqlc.arg('fetch')::bigint
FOR UPDATE SKIP LOCKED;

-- name: RemoveRuns :many
-- visibility: a write.
WITH removed AS (
    DELETE FROM runs WHERE id = ANY(sqlc.arg(run_ids)::uuid[]) RETURNING *
), removed_text AS (
    DELETE FROM run_text WHERE run_id = ANY(sqlc.arg(run_ids)::uuid[])
), removed_steps AS (
    DELETE FROM run_steps WHERE run_id = ANY(sqlc.arg(run_ids)::uuid[])
), removed_people AS (
    DELETE FROM run_people WHERE run_id = ANY(sqlc.arg(run_ids)::uuid[])
), removed_followups AS (
    DELETE FROM run_followups WHERE run_id = ANY(sqlc.arg(run_ids)::uuid[])
), kept AS (
    INSERT INTO removed_runs (agent_id, triggered_by, channel_id, cause, usage, queued_at, finished_at)
    SELECT agent_id, triggered_by, channel_id, cause, usage - 'model', queued_at, finished_at FROM removed
)
SELECT id, triggered_by FROM removed;
