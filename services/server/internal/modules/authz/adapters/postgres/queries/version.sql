-- name: SkipVersions :exec
UPDATE permission_version SET version = greatest(version, @beyond::bigint);
