-- name: StoreOwner :one
SELECT instance_id, predates_marks, marked_store FROM file_store_owner;

-- name: SetStoreOwner :exec
UPDATE file_store_owner SET instance_id = $1, marked_store = $2;

-- name: SetMarkedStore :exec
UPDATE file_store_owner SET marked_store = $1;

-- name: HasFiles :one
-- visibility: for the check of the store; no content.
SELECT EXISTS (SELECT FROM files WHERE purge_due OR (deleted_at IS NULL AND upload_state <> 'failed'));

-- name: SampleObjectKeys :many
-- visibility: for the check of the store; keys only.
WITH stored AS NOT MATERIALIZED (
    SELECT id, object_key FROM files
    WHERE (deleted_at IS NULL OR purge_due) AND upload_state = 'complete' AND scan_status <> 'infected'
)
(SELECT object_key FROM stored ORDER BY id LIMIT sqlc.arg(max)::bigint)
UNION
(SELECT object_key FROM stored ORDER BY id DESC LIMIT sqlc.arg(max)::bigint);

-- name: FilesUnder :many
-- visibility: for the check of the store; ids only.
SELECT id FROM files
WHERE starts_with(object_key, @prefix) AND id > coalesce(sqlc.arg(after)::uuid, '00000000-0000-0000-0000-000000000000')
ORDER BY id LIMIT sqlc.arg(max)::bigint;

-- name: SetLost :exec
UPDATE files SET lost_at = $2 WHERE id = $1;

-- name: StoreFaults :one
-- visibility: counts for owners, without content.
SELECT (SELECT count(*) FROM files WHERE lost_at IS NOT NULL AND deleted_at IS NULL) AS lost_count,
    (SELECT count(*) FROM files WHERE purge_due AND purge_refused_at IS NOT NULL) AS undeleted_count;
