-- name: EndSecondLook :exec
UPDATE files SET second_look_due = false WHERE id = $1;

-- name: AddLapses :exec
UPDATE file_upload_sessions SET check_lapses = check_lapses + sqlc.arg(count)::bigint WHERE file_id = @file_id;
