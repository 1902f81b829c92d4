-- name: AddRemoved :exec
-- A stand-in can be made again, and so can leave twice.
INSERT INTO removed_imports (key, thread_id) SELECT unnest(sqlc.arg(keys)::uuid[]), unnest(sqlc.arg(thread_ids)::uuid[])
ON CONFLICT (key) DO UPDATE SET thread_id = excluded.thread_id;

-- name: Removed :many
SELECT * FROM removed_imports WHERE key = ANY(sqlc.arg(keys)::uuid[]);
