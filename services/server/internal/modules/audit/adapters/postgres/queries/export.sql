-- name: EntriesAbout :many
-- The entries are sorted by their ids alone, so that a page of a person with many does not sort whole rows.
SELECT * FROM audit_log WHERE id IN (
    SELECT about.id FROM audit_log AS about
    WHERE about.involved_ids @> ARRAY[sqlc.arg(person_id)::uuid]
        AND about.id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
    ORDER BY about.id LIMIT sqlc.arg('fetch')::bigint)
ORDER BY id;
