-- name: Version :one
SELECT version, directory_version FROM permission_version;

-- name: RenewLease :one
-- It has a name of its own because it belongs to no operation: any request can happen to send it.
SELECT version, directory_version FROM permission_version;

-- name: RaiseDirectoryVersion :exec
UPDATE permission_version SET directory_version = directory_version + 1;

-- name: RaiseVersion :exec
-- The notification lets sockets notice a revocation that appends no event.
WITH raised AS (UPDATE permission_version SET version = version + 1 RETURNING version)
SELECT pg_notify('permission_version', raised.version::text) FROM raised;

-- name: SkipVersions :exec
UPDATE permission_version SET version = greatest(version, @beyond::bigint);
