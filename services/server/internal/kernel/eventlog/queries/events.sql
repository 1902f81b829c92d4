-- name: AppendEvents :exec
-- visibility: a write; it reads only the counter.
-- Subscripts start much quicker than an unnest for each column, but slow down in long arrays.
WITH counter AS (
    UPDATE event_counter SET last_seq = last_seq + sqlc.arg(count)::integer RETURNING last_seq
)
INSERT INTO event_log (
    seq, occurred_at, id, type, actor_id, actor_kind, space_id, channel_id, thread_id,
    resource_kind, resource_id, resource_version, client_msg_id, correlation_id,
    receive_action, audience_principal_id, recipient_ids, truncated, payload)
SELECT last_seq - sqlc.arg(count)::integer + i, sqlc.arg(occurred_at)::timestamptz,
    (sqlc.arg(ids)::uuid[])[i], (sqlc.arg(types)::text[])[i],
    (sqlc.arg(actor_ids)::uuid[])[i], nullif((sqlc.arg(actor_kinds)::text[])[i], ''),
    (sqlc.arg(space_ids)::uuid[])[i], (sqlc.arg(channel_ids)::uuid[])[i], (sqlc.arg(thread_ids)::uuid[])[i],
    (sqlc.arg(resource_kinds)::text[])[i], (sqlc.arg(resource_ids)::uuid[])[i],
    nullif((sqlc.arg(resource_versions)::bigint[])[i], 0), (sqlc.arg(client_msg_ids)::uuid[])[i],
    (sqlc.arg(correlation_ids)::uuid[])[i], (sqlc.arg(receive_actions)::text[])[i],
    (sqlc.arg(audiences)::uuid[])[i], nullif((sqlc.arg(recipients)::text[])[i], '')::uuid[],
    (sqlc.arg(truncated)::boolean[])[i], (sqlc.arg(payloads)::text[])[i]::json
FROM counter, generate_series(1, sqlc.arg(count)::integer) AS i;

-- name: Head :one
SELECT last_seq, pruned_seq, sync_epoch FROM event_counter;

-- name: Events :many
-- visibility: sync decides on each event when it delivers it.
SELECT * FROM event_log WHERE seq > @after AND seq <= @up_to ORDER BY seq LIMIT @max::bigint;

-- name: EventOutlines :many
-- visibility: no content.
SELECT seq, type, resource_id FROM event_log WHERE seq > @after AND seq <= @up_to ORDER BY seq LIMIT @max::bigint;

-- name: AddressedEvents :many
-- visibility: only events addressed to one principal.
-- The subquery hides the length of the list, for which PostgreSQL would plan each call anew.
SELECT * FROM event_log
WHERE resource_id = ANY((SELECT sqlc.arg(resource_ids)::uuid[])::uuid[]) AND audience_principal_id = @audience
    AND (seq <= sqlc.arg(up_to)::bigint) IS TRUE -- as an index condition, this would read the whole log
ORDER BY seq;

-- name: RedactEvents :exec
UPDATE event_log SET payload = ((sqlc.arg(payloads)::text[])[array_position(sqlc.arg(ids)::uuid[], resource_id)])::json,
    redacted = true, truncated = false
WHERE resource_id = ANY(sqlc.arg(ids)::uuid[])
    AND resource_kind = (sqlc.arg(kinds)::text[])[array_position(sqlc.arg(ids)::uuid[], resource_id)]
    AND payload -> resource_kind IS NOT NULL;

-- name: RemoveEvents :exec
-- Those who cannot read the channel that a thread has moved to learn only from thread.moved_out that they must drop it.
DELETE FROM event_log WHERE resource_id = ANY(sqlc.arg(resource_ids)::uuid[]) AND type <> 'thread.moved_out';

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

-- name: Notify :exec
SELECT pg_notify('event_signal', payload) FROM unnest(sqlc.arg(payloads)::text[]) AS payload;
