-- name: RemoveTopics :exec
-- A topic that is being written is passed over, because its writer may be waiting for a thread that this unit holds.
DELETE FROM hook_topics WHERE ctid = ANY(ARRAY(
    SELECT t.ctid FROM hook_topics t WHERE t.first_message_id = ANY(sqlc.arg(message_ids)::uuid[]) AND NOT t.waiting
    FOR UPDATE SKIP LOCKED));
