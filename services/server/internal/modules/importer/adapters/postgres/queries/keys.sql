-- name: Targets :many
SELECT * FROM import_keys WHERE key = ANY(sqlc.arg(keys)::uuid[]);

-- name: IsTarget :one
SELECT EXISTS (SELECT FROM import_keys WHERE target_id = $1);

-- name: AddKeys :exec
INSERT INTO import_keys (key, target_id) SELECT unnest(sqlc.arg(keys)::uuid[]), unnest(sqlc.arg(targets)::uuid[])
ON CONFLICT (key) DO UPDATE SET target_id = excluded.target_id;
