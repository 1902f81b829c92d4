-- name: LooseFilesOf :many
-- visibility: ids only, and the export decides on each.
SELECT f.id FROM files f
WHERE f.uploaded_by = @person_id AND f.deleted_at IS NULL AND f.purpose <> 'logo' AND f.upload_state = 'complete'
    AND NOT EXISTS (SELECT FROM message_attachments a WHERE a.file_id = f.id)
ORDER BY f.id;
