-- name: LockMessagesOfItems :exec
-- The follower holds this lock from reading messages and runs to writing their items, and so does whoever removes
-- some. Otherwise an item could arrive after its message has left, and count as unread for good.
SELECT pg_advisory_xact_lock(hashtextextended('inbox.items', 0));

-- name: DeleteOfThreads :exec
WITH deleted_items AS (
    DELETE FROM inbox_items WHERE inbox_items.thread_id = ANY(sqlc.arg(thread_ids)::uuid[])
), deleted_drafts AS (
    DELETE FROM drafts WHERE drafts.thread_id = ANY(sqlc.arg(thread_ids)::uuid[])
)
DELETE FROM read_states WHERE read_states.thread_id = ANY(sqlc.arg(thread_ids)::uuid[]);

-- name: ThreadsWithQuotes :many
-- visibility: ids only, when messages leave.
SELECT DISTINCT thread_id FROM drafts
WHERE thread_id = ANY(sqlc.arg(thread_ids)::uuid[]) AND reply_to_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: ClearQuotes :exec
-- The revision stays, so that no device takes this for a conflict with what it is typing.
UPDATE drafts SET reply_to_message_id = NULL, deleted = content_md = '' AND cardinality(file_ids) = 0
WHERE thread_id = ANY(sqlc.arg(thread_ids)::uuid[]) AND reply_to_message_id = ANY(sqlc.arg(message_ids)::uuid[]);

-- name: ThreadsWithDrafts :many
-- visibility: ids only, for the cleanup.
SELECT DISTINCT thread_id FROM drafts WHERE NOT deleted;

-- name: DraftedSince :many
-- visibility: ids only, for retention.
SELECT DISTINCT thread_id FROM drafts WHERE thread_id = ANY(sqlc.arg(thread_ids)::uuid[]) AND NOT deleted AND updated_at >= @since;
