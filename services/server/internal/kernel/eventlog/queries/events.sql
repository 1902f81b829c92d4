-- name: AppendEvents :exec
-- visibility: a write; it reads only the counter.
WITH counter AS (
    UPDATE event_counter SET last_seq = last_seq + sqlc.arg(count)::bigint RETURNING last_seq
), appended AS (
    INSERT INTO event_log (
        seq, occurred_at, id, type, actor_id, actor_kind, space_id, channel_id, thread_id,
        resource_kind, resource_id, resource_version, client_msg_id, correlation_id,
        receive_action, audience_principal_id, truncated, payload)
    SELECT generate_series(last_seq - sqlc.arg(count)::bigint + 1, last_seq),
        @occurred_at::timestamptz, unnest(@ids::uuid[]), unnest(@types::text[]),
        unnest(@actor_ids::uuid[]), nullif(unnest(@actor_kinds::text[]), ''),
        unnest(@space_ids::uuid[]), unnest(@channel_ids::uuid[]), unnest(@thread_ids::uuid[]),
        unnest(@resource_kinds::text[]), unnest(@resource_ids::uuid[]),
        nullif(unnest(@resource_versions::bigint[]), 0), unnest(@client_msg_ids::uuid[]),
        unnest(@correlation_ids::uuid[]), unnest(@receive_actions::text[]),
        unnest(@audiences::uuid[]), unnest(@truncated::boolean[]), unnest(@payloads::text[])::json
    FROM counter
)
SELECT pg_notify('event_log', last_seq::text) FROM counter;

-- name: Head :one
SELECT last_seq, pruned_seq, sync_epoch FROM event_counter;

-- name: Events :many
-- visibility: sync decides on each event when it delivers it.
SELECT * FROM event_log WHERE seq > @after AND seq <= @up_to ORDER BY seq LIMIT @max::bigint;

-- name: AddressedEvents :many
-- visibility: only events addressed to one principal.
SELECT * FROM event_log
WHERE resource_id = ANY(sqlc.arg(resource_ids)::uuid[]) AND audience_principal_id = @audience AND seq <= @up_to
ORDER BY seq;

-- name: RedactEvents :exec
UPDATE event_log SET payload = (@payload::text)::json, redacted = true, truncated = false
WHERE resource_id = @resource_id AND resource_kind = @resource_kind AND NOT redacted
    AND payload -> resource_kind IS NOT NULL;

-- name: PruneEvents :one
-- visibility: a write. It stops at the first event that must stay, so what is left has no gap.
WITH oldest AS (
    SELECT seq, occurred_at FROM event_log ORDER BY seq LIMIT @max::bigint
), removed AS (
    DELETE FROM event_log
    WHERE event_log.seq < (SELECT coalesce(min(o.seq) FILTER (WHERE o.occurred_at >= @before::timestamptz), max(o.seq) + 1) FROM oldest o)
    RETURNING event_log.seq
)
SELECT count(*) AS removed, coalesce(max(seq), 0)::bigint AS last_seq FROM removed;

-- name: SetPruned :exec
UPDATE event_counter SET pruned_seq = greatest(pruned_seq, @seq::bigint);

-- name: Signal :exec
SELECT pg_notify('event_signal', @payload::text);
