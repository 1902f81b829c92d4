-- name: LockRequester :exec
-- The requests of one person take turns, so that two at once neither pass the limit nor make two exports.
SELECT pg_advisory_xact_lock(hashtextextended('exports ' || sqlc.arg(requester_id)::uuid::text, 0));

-- name: ExportsOf :many
SELECT * FROM exports
WHERE requester_id = @requester_id AND (expires_at IS NULL OR expires_at > @now::timestamptz)
ORDER BY created_at DESC, id DESC;

-- name: Export :one
SELECT * FROM exports
WHERE id = @id AND requester_id = @requester_id AND (expires_at IS NULL OR expires_at > @now::timestamptz);

-- name: QueueExport :one
-- One that has ended keeps its id, so that a second click after a quick export does not take the first one away.
INSERT INTO exports (id, requester_id, channel_id, person_id, state, created_at, alive_at)
VALUES (@id, @requester_id, @channel_id, @person_id, 'queued', @now, @now)
ON CONFLICT (requester_id, (coalesce(channel_id, person_id))) DO UPDATE
SET state = 'queued', reason = '', build_id = NULL, attempts = 0, percent = 0, message_count = 0, file_count = 0,
    created_at = @now, alive_at = @now, expires_at = NULL
RETURNING *;

-- name: DeleteExport :exec
DELETE FROM exports WHERE id = @id;

-- name: AwaitWithdrawals :exec
-- Whoever deletes something updates this table, and so holds a lock on it until the commit. This lock waits for those
-- who have looked for exports already. All later ones wait for it, and then see what this unit has written.
LOCK TABLE exports IN SHARE ROW EXCLUSIVE MODE;

-- name: BeginBuild :one
UPDATE exports SET state = 'running', reason = '', build_id = @build_id, attempts = attempts + 1, alive_at = @now,
    percent = 0, message_count = 0, file_count = 0
WHERE id = @id AND state = 'queued'
RETURNING *;

-- name: HoldSources :exec
INSERT INTO export_sources (build_id, kind, source_id)
SELECT @build_id, unnest(sqlc.arg(kinds)::text[]), unnest(sqlc.arg(source_ids)::uuid[])
ON CONFLICT DO NOTHING;

-- name: Sources :many
SELECT source_id FROM export_sources
WHERE build_id = @build_id AND kind = @kind
    AND source_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY source_id LIMIT sqlc.arg('fetch')::bigint;

-- name: ReportBuild :execrows
UPDATE exports SET percent = @percent, message_count = @message_count, file_count = @file_count, alive_at = @now
WHERE build_id = @build_id AND state = 'running' AND reason = '';

-- name: FinishBuild :execrows
UPDATE exports SET state = 'ready', percent = 100, message_count = @message_count, file_count = @file_count,
    size_bytes = @size_bytes, expires_at = @expires_at
WHERE build_id = @build_id AND state = 'running' AND reason = '';

-- name: LockBuild :one
SELECT * FROM exports WHERE build_id = @build_id AND state = 'running' FOR UPDATE;

-- name: LockStalled :many
SELECT * FROM exports WHERE state IN ('queued', 'running') AND alive_at < @before ORDER BY id FOR UPDATE;

-- name: EndBuild :exec
UPDATE exports SET state = @state, reason = @reason, build_id = NULL, alive_at = @now, expires_at = @expires_at,
    percent = 0, message_count = 0, file_count = 0
WHERE id = @id;

-- name: WithdrawBuild :exec
UPDATE exports SET state = 'withdrawn', reason = @reason, build_id = NULL WHERE build_id = @build_id AND state = 'ready';

-- name: WithdrawWithMessages :execrows
-- A build that is running only gets the reason, and starts again when it sees that.
UPDATE exports AS e SET reason = 'content_removed',
    state = CASE e.state WHEN 'ready' THEN 'withdrawn' ELSE e.state END,
    build_id = CASE e.state WHEN 'running' THEN e.build_id END
WHERE e.build_id IS NOT NULL AND e.reason = '' AND (
    EXISTS (
        SELECT FROM export_sources s
        WHERE s.build_id = e.build_id AND s.kind = 'message' AND s.source_id = ANY(sqlc.arg(message_ids)::uuid[]))
    OR EXISTS (
        SELECT FROM export_sources s
        WHERE s.build_id = e.build_id AND s.kind = 'thread' AND s.source_id = ANY(ARRAY(
            SELECT (sqlc.arg(thread_ids)::uuid[])[n] FROM generate_subscripts(sqlc.arg(message_ids)::uuid[], 1) AS n
            WHERE (sqlc.arg(message_ids)::uuid[])[n] < e.build_id
                AND (e.person_id IS NULL OR e.person_id = (sqlc.arg(author_ids)::uuid[])[n])))));

-- name: WithdrawWithSources :execrows
UPDATE exports AS e SET reason = 'content_removed',
    state = CASE e.state WHEN 'ready' THEN 'withdrawn' ELSE e.state END,
    build_id = CASE e.state WHEN 'running' THEN e.build_id END
WHERE e.build_id IS NOT NULL AND e.reason = '' AND (e.state = 'ready' OR NOT sqlc.arg(only_ready)::boolean) AND EXISTS (
    SELECT FROM export_sources s
    WHERE s.build_id = e.build_id AND s.kind = @kind AND s.source_id = ANY(sqlc.arg(source_ids)::uuid[]));

-- name: WithdrawAll :exec
UPDATE exports AS e SET reason = 'person_erased',
    state = CASE e.state WHEN 'ready' THEN 'withdrawn' ELSE e.state END,
    build_id = CASE e.state WHEN 'running' THEN e.build_id END
WHERE e.build_id IS NOT NULL AND e.reason = '';

-- name: DeleteExportsOfPerson :exec
DELETE FROM exports WHERE sqlc.arg(person_id)::uuid IN (requester_id, person_id);

-- name: DeleteExpiredExports :execrows
DELETE FROM exports WHERE expires_at <= sqlc.arg(now)::timestamptz;

-- name: Builds :many
SELECT build_id FROM exports WHERE build_id IS NOT NULL;

-- name: DeleteUnusedSources :execrows
DELETE FROM export_sources WHERE (build_id, kind, source_id) IN (
    SELECT s.build_id, s.kind, s.source_id FROM export_sources s
    WHERE NOT EXISTS (SELECT FROM exports e WHERE e.build_id = s.build_id) LIMIT sqlc.arg('fetch')::bigint);
