-- name: ExportThreads :many
-- visibility: of one channel that the export may have.
SELECT * FROM threads WHERE channel_id = ANY(ARRAY[sqlc.arg(channel_id)::uuid])
    AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY channel_id, id LIMIT sqlc.arg('fetch')::bigint;

-- name: CountMessagesOfChannels :one
-- visibility: a number, for the progress of an export of those channels.
SELECT coalesce(sum(last_seq - first_seq + 1), 0)::bigint FROM threads
WHERE channel_id = ANY(sqlc.arg(channel_ids)::uuid[]);

-- name: ChannelsOfThreads :many
-- visibility: ids only, to decide on them.
SELECT DISTINCT channel_id FROM threads WHERE id = ANY(sqlc.arg(ids)::uuid[]);
