-- name: UnsharedFilesOf :many
-- visibility: ids only, for an erasure.
SELECT id FROM files
WHERE uploaded_by = @person_id AND deleted_at IS NULL AND purpose <> 'logo' AND id > @after
    AND NOT EXISTS (SELECT FROM message_attachments WHERE file_id = files.id)
ORDER BY id LIMIT @max::bigint;

-- name: CountSharedFilesOf :one
-- visibility: a number only, for an owner.
SELECT count(*) FROM files JOIN message_attachments ON file_id = files.id
WHERE uploaded_by = @person_id AND deleted_at IS NULL;
