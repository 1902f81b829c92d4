-- name: RemoveOldest :execrows
-- Ids rise with the time, so only the first entries are read, and the time needs no index.
DELETE FROM audit_log
WHERE audit_log.id = ANY(ARRAY(SELECT oldest.id FROM audit_log oldest ORDER BY oldest.id LIMIT sqlc.arg(batch)::bigint))
    AND audit_log.occurred_at < @before;
