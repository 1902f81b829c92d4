-- name: ExtractedText :one
-- visibility: by id, after the decision of the caller.
SELECT extracted_text FROM files WHERE id = $1 AND deleted_at IS NULL;
