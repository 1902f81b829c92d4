-- name: LockBudget :exec
INSERT INTO run_budgets (agent_id) VALUES ($1) ON CONFLICT (agent_id) DO UPDATE SET agent_id = excluded.agent_id;

-- name: MarkBudgetTold :execrows
UPDATE run_budgets SET told_at = @now, told_limits = @told_limits
WHERE agent_id = @agent_id AND (told_at IS NULL OR told_at <= @since OR told_limits <> @told_limits);

-- name: Spent :many
-- visibility: numbers only, for the budget and for owners.
-- A run counts from when it was queued, and its cost from when it was reported. The bounds keep the sums in range,
-- whatever an agent has reported.
WITH counted AS (
    SELECT agent_id, cause, usage, queued_at FROM runs
    WHERE runs.agent_id = ANY(sqlc.arg(agent_ids)::uuid[]) AND coalesce(runs.finished_at, 'infinity') > sqlc.arg(since)::timestamptz
    UNION ALL
    SELECT agent_id, cause, usage, queued_at FROM removed_runs
    WHERE removed_runs.agent_id = ANY(sqlc.arg(agent_ids)::uuid[]) AND removed_runs.finished_at > sqlc.arg(since)::timestamptz
)
SELECT agent_id, count(*) FILTER (WHERE queued_at > sqlc.arg(since)::timestamptz) AS runs,
    count(*) FILTER (WHERE queued_at > sqlc.arg(since)::timestamptz AND cause <> 'message') AS automatic_runs,
    count(usage -> 'cost_usd') AS runs_with_cost,
    sum(least(coalesce((usage -> 'input_tokens')::numeric, 0), 1e12))::bigint AS input_tokens,
    sum(least(coalesce((usage -> 'output_tokens')::numeric, 0), 1e12))::bigint AS output_tokens,
    sum(least(coalesce((usage -> 'cost_usd')::numeric, 0), 1e12))::float8 AS cost_usd
FROM counted
GROUP BY agent_id;

-- name: Usage :many
-- visibility: numbers only, of the caller's own runs or for an owner.
-- day counts from 1 in day_starts, whose last element is the end of the last day.
WITH counted AS (
    SELECT agent_id, triggered_by, channel_id, cause, usage, queued_at FROM runs
    UNION ALL
    SELECT agent_id, triggered_by, channel_id, cause, usage, queued_at FROM removed_runs
)
SELECT
    (CASE sqlc.arg(group_by)::text
        WHEN 'agent' THEN agent_id WHEN 'person' THEN triggered_by WHEN 'channel' THEN channel_id END)::uuid AS id,
    (CASE sqlc.arg(group_by)::text
        WHEN 'day' THEN width_bucket(queued_at, sqlc.arg(day_starts)::timestamptz[]) ELSE 0 END)::bigint AS day,
    count(*) AS runs, count(*) FILTER (WHERE cause <> 'message') AS automatic_runs,
    count(usage -> 'cost_usd') AS runs_with_cost,
    sum(least(coalesce((usage -> 'input_tokens')::numeric, 0), 1e12))::bigint AS input_tokens,
    sum(least(coalesce((usage -> 'output_tokens')::numeric, 0), 1e12))::bigint AS output_tokens,
    sum(least(coalesce((usage -> 'cost_usd')::numeric, 0), 1e12))::float8 AS cost_usd
FROM counted
WHERE queued_at >= sqlc.arg(since)::timestamptz AND queued_at < sqlc.arg(before)::timestamptz
    AND (sqlc.arg(agent_id)::uuid IS NULL OR agent_id = sqlc.arg(agent_id)::uuid)
    AND (sqlc.arg(person_id)::uuid IS NULL OR triggered_by = sqlc.arg(person_id)::uuid)
GROUP BY 1, 2;
