-- name: CountMessagesOf :one
-- visibility: a number only, for an owner.
SELECT count(*) FROM messages WHERE author_principal_id = @person_id AND deleted_at IS NULL AND kind <> 'system';

-- name: CountReactionsOf :one
-- visibility: a number only, for an owner.
SELECT count(*) FROM reactions WHERE principal_id = @person_id;

-- name: DeleteMentionsOf :many
-- visibility: a write.
WITH deleted AS (
    DELETE FROM mentions WHERE mentions.principal_id = @person_id AND mentions.message_id IN (
        SELECT m.message_id FROM mentions m WHERE m.principal_id = @person_id AND m.message_id > @after
        ORDER BY m.message_id LIMIT @max::bigint)
    RETURNING mentions.message_id
)
SELECT message_id FROM deleted ORDER BY message_id;

-- name: MessageWindowEnd :many
-- visibility: an id only.
SELECT id FROM messages WHERE id > @after ORDER BY id LIMIT 1 OFFSET @max::bigint;

-- name: MessagesToErase :many
-- visibility: ids only, for an erasure. A system line holds no text, and can lead to the thread of someone else.
SELECT id FROM messages
WHERE id > @after AND id <= @up_to AND deleted_at IS NULL AND kind <> 'system'
    AND (author_principal_id = sqlc.arg(author_id)::uuid OR channel_id = ANY(sqlc.arg(channel_ids)::uuid[]))
ORDER BY id LIMIT @max::bigint;

-- name: MessagesMarkedBy :many
-- visibility: ids only, for an erasure.
SELECT id, thread_id FROM messages
WHERE id > @after AND id <= @up_to AND (components -> 0 -> 'answer' ->> 'answered_by' = sqlc.arg(person_id)::uuid::text
    OR id IN (SELECT r.message_id FROM reactions r
        WHERE r.message_id > @after AND r.message_id <= @up_to AND r.principal_id = sqlc.arg(person_id)::uuid))
ORDER BY id LIMIT @max::bigint;

-- name: EraseMarks :many
-- visibility: a write. That a card was answered, and whether it was allowed, stays.
WITH unreacted AS (
    DELETE FROM reactions
    WHERE reactions.message_id = ANY(sqlc.arg(message_ids)::uuid[]) AND reactions.principal_id = sqlc.arg(person_id)::uuid
)
UPDATE messages
SET components = CASE WHEN components -> 0 -> 'answer' ->> 'answered_by' = sqlc.arg(person_id)::uuid::text
        THEN components #- '{0,answer,text}' #- '{0,answer,option_id}' ELSE components END,
    version = version + 1
WHERE id = ANY(sqlc.arg(message_ids)::uuid[]) AND deleted_at IS NULL RETURNING *;
