-- name: InsertAttachments :exec
INSERT INTO message_attachments (message_id, thread_id, channel_id, file_id, position)
SELECT @message_id::uuid, @thread_id::uuid, @channel_id::uuid,
    unnest(@file_ids::uuid[]), generate_series(1, cardinality(sqlc.arg(file_ids)::uuid[]));

-- name: AttachedFileIDs :many
-- visibility: the caller has authorized the messages.
SELECT file_id FROM message_attachments WHERE message_id = ANY(@message_ids::uuid[]);

-- name: LockAttachedFiles :exec
-- visibility: takes locks and returns nothing.
SELECT FROM files WHERE id = ANY(ARRAY(SELECT file_id FROM message_attachments WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[])))
ORDER BY id FOR UPDATE;

-- name: DeleteAttachments :exec
DELETE FROM message_attachments WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: MoveAttachments :exec
UPDATE message_attachments SET channel_id = $2 WHERE thread_id = $1;

-- name: MoveFiles :exec
-- visibility: a write. It locks the files in the order of their ids.
UPDATE files SET scope_channel_id = @channel_id WHERE files.id = ANY(ARRAY(
    SELECT f.id FROM files f
    WHERE f.id = ANY(ARRAY(SELECT file_id FROM message_attachments WHERE thread_id = @thread_id))
    ORDER BY f.id FOR NO KEY UPDATE));
