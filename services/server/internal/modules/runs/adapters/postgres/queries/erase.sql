-- name: RunWindowEnd :many
-- visibility: an id only.
SELECT id FROM runs WHERE id > @after ORDER BY id LIMIT 1 OFFSET @max::bigint;

-- name: RunsThatHeard :many
-- visibility: ids only, for an erasure.
SELECT r.id FROM runs r
WHERE r.id > @after AND r.id <= @up_to AND (r.triggered_by = @person_id
    OR EXISTS (SELECT FROM run_people p WHERE p.run_id = r.id AND p.person_id = @person_id))
ORDER BY r.id LIMIT @max::bigint;

-- name: ActiveAmong :many
-- visibility: ids only, for an erasure.
SELECT id FROM runs WHERE id = ANY(sqlc.arg(run_ids)::uuid[]) AND finished_at IS NULL ORDER BY id;
