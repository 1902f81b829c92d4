-- name: ExportRunsOfChannel :many
-- visibility: of a channel that the export may have.
SELECT * FROM runs WHERE channel_id = ANY(ARRAY[sqlc.arg(channel_id)::uuid])
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY channel_id, id LIMIT sqlc.arg('fetch')::bigint;

-- name: ExportRunsOfPerson :many
-- visibility: the export decides on the channel of each.
SELECT * FROM runs
WHERE triggered_by = @person_id AND queued_at >= coalesce(sqlc.arg(after_time)::timestamptz, '-infinity')
    AND (sqlc.arg(after)::uuid IS NULL OR queued_at > sqlc.arg(after_time)::timestamptz OR id > sqlc.arg(after)::uuid)
ORDER BY queued_at, id LIMIT sqlc.arg('fetch')::bigint;
