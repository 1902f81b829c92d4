-- name: WindowEnd :many
-- visibility: no content.
SELECT seq FROM event_log WHERE seq > @after ORDER BY seq LIMIT 1 OFFSET @max::bigint;

-- name: DeleteEventsOf :exec
DELETE FROM event_log
WHERE seq > @after AND seq <= @up_to AND (audience_principal_id = @person_id
    OR sqlc.arg(reactions)::boolean AND actor_id = @person_id AND type IN ('reaction.added', 'reaction.removed'));

-- name: LockEventsNaming :many
-- visibility: only to rewrite them. The lock keeps a concurrent redaction from being undone.
SELECT seq, payload FROM event_log
WHERE seq > @after AND seq <= @up_to AND strpos(payload::text, sqlc.arg(id_as_text)::text) > 0
    AND strpos(payload::text, '"display_name"') > 0
ORDER BY seq LIMIT @max::bigint FOR UPDATE;

-- name: RewriteEvents :exec
-- visibility: a write.
UPDATE event_log SET payload = rewritten.payload::json
FROM (SELECT unnest(sqlc.arg(seqs)::bigint[]) AS seq, unnest(sqlc.arg(payloads)::text[]) AS payload) AS rewritten
WHERE event_log.seq = rewritten.seq;
