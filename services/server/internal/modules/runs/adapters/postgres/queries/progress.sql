-- name: ProgressAfter :many
-- visibility: of runs that the caller has found readable, or judges before it hands them out.
-- It is one statement, so that the row, the text and the steps are of the same moment.
SELECT sqlc.embed(runs),
    (SELECT coalesce(string_agg(t.piece, '' ORDER BY t.progress_seq), '') FROM run_text t
        WHERE t.run_id = runs.id AND t.progress_seq > sqlc.arg(after_seq)::bigint)::text AS text,
    (SELECT coalesce(json_agg(s.step ORDER BY s.position), '[]') FROM run_steps s
        WHERE s.run_id = runs.id AND s.progress_seq > sqlc.arg(after_seq)::bigint)::json AS steps
FROM runs WHERE runs.id = ANY((SELECT sqlc.arg(run_ids)::uuid[])::uuid[]);

-- name: LatestProgress :many
-- visibility: ids and numbers only.
SELECT id, thread_id, progress_seq FROM runs
WHERE thread_id = ANY((SELECT sqlc.arg(thread_ids)::uuid[])::uuid[]) AND state IN ('queued', 'running', 'waiting_input');

-- name: AppendText :exec
INSERT INTO run_text (run_id, progress_seq, piece) VALUES ($1, $2, $3);

-- name: JoinText :exec
-- visibility: a write.
WITH pieces AS (DELETE FROM run_text WHERE run_text.run_id = $1 RETURNING *)
INSERT INTO run_text (run_id, progress_seq, piece)
SELECT p.run_id, max(p.progress_seq), string_agg(p.piece, '' ORDER BY p.progress_seq) FROM pieces p GROUP BY p.run_id;

-- name: StepIDs :many
-- visibility: for a report, under the lock of its run.
SELECT step_id FROM run_steps WHERE run_id = $1 ORDER BY position;

-- name: SaveStep :exec
INSERT INTO run_steps (run_id, position, progress_seq, step_id, step) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (run_id, position) DO UPDATE SET progress_seq = excluded.progress_seq, step = excluded.step;

-- name: DropSteps :exec
DELETE FROM run_steps WHERE run_id = @run_id AND position < @before;
