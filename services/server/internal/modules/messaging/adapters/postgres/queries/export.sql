-- name: ScanStretches :many
-- visibility: ids only, in threads that the export may have.
-- OFFSET 0 keeps each stretch one walk along the index of its thread, which also holds the author.
SELECT found.id, found.thread_id
FROM generate_subscripts(sqlc.arg(thread_ids)::uuid[], 1) AS n,
LATERAL (
    SELECT m.thread_id, m.thread_seq FROM messages m
    WHERE m.thread_id = (sqlc.arg(thread_ids)::uuid[])[n]
        AND m.thread_seq BETWEEN (sqlc.arg(from_seqs)::bigint[])[n] AND (sqlc.arg(to_seqs)::bigint[])[n]
        AND m.author_principal_id = sqlc.arg(author_id)::uuid
    OFFSET 0
) AS own,
LATERAL (
    SELECT m.id, m.thread_id FROM messages m WHERE m.thread_id = own.thread_id AND m.thread_seq = own.thread_seq OFFSET 0
) AS found
ORDER BY n, own.thread_seq;

-- name: ListStretches :many
-- visibility: ids only, in threads that the export may have.
SELECT found.id, found.thread_id
FROM generate_subscripts(sqlc.arg(thread_ids)::uuid[], 1) AS n,
LATERAL (
    SELECT m.id, m.thread_id, m.thread_seq FROM messages m
    WHERE m.thread_id = (sqlc.arg(thread_ids)::uuid[])[n]
        AND m.thread_seq BETWEEN (sqlc.arg(from_seqs)::bigint[])[n] AND (sqlc.arg(to_seqs)::bigint[])[n]
    OFFSET 0
) AS found
ORDER BY n, found.thread_seq;

-- name: ExportRevisions :many
-- visibility: of messages that the export has.
SELECT * FROM message_revisions WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[]) ORDER BY message_id, id;

-- name: ExportReactions :many
-- visibility: of messages that the export has.
SELECT * FROM reactions WHERE message_id = ANY(sqlc.arg(message_ids)::uuid[]) ORDER BY created_at, emoji, principal_id;

-- name: ReactionWindowEnd :many
-- visibility: an id, to cut the table into windows.
SELECT message_id FROM reactions
WHERE message_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY message_id OFFSET sqlc.arg(size)::bigint LIMIT 1;

-- name: ReactionsOfPerson :many
-- visibility: the export decides on the channel of each.
SELECT r.message_id, r.emoji, r.created_at, m.thread_id, m.channel_id
FROM reactions r, LATERAL (SELECT thread_id, channel_id FROM messages WHERE id = r.message_id OFFSET 0) AS m
WHERE r.message_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
    AND r.message_id <= sqlc.arg(through)::uuid AND r.principal_id = @principal_id
ORDER BY r.message_id, r.emoji;

-- name: MentionsOfPerson :many
-- visibility: the export decides on the channel of each.
SELECT n.message_id, m.thread_id, m.channel_id
FROM mentions n, LATERAL (SELECT thread_id, channel_id FROM messages WHERE id = n.message_id OFFSET 0) AS m
WHERE n.principal_id = @principal_id
    AND n.message_id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY n.message_id LIMIT sqlc.arg('fetch')::bigint;
