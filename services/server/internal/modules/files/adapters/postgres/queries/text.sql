-- name: ExtractedText :one
-- visibility: by id, after the decision of the caller.
SELECT extracted_text FROM files WHERE id = $1 AND deleted_at IS NULL;

-- name: TextParts :many
-- visibility: the caller has authorized the messages of these files.
-- Returns one row for each wanted part, in order. It is empty if the file has no text.
SELECT coalesce((
    SELECT substr(f.extracted_text, wanted.start::int + 1, (sqlc.arg(lengths)::bigint[])[wanted.position]::int) FROM files f
    WHERE f.id = (sqlc.arg(file_ids)::uuid[])[wanted.position]), '')::text AS part
FROM unnest(sqlc.arg(starts)::bigint[]) WITH ORDINALITY AS wanted (start, position) ORDER BY wanted.position;

-- name: MessagesOf :many
-- visibility: ids, for the search index.
SELECT file_id, message_id FROM message_attachments WHERE file_id = ANY(@file_ids::uuid[]);

-- name: SaveText :exec
UPDATE files SET extracted_text = $2, text_due_at = $3 WHERE id = $1;

-- name: MakeTextDue :exec
UPDATE files SET text_due_at = $2 WHERE id = $1 AND text_status = 'pending';

-- name: ClaimDueText :one
-- visibility: an id, for a job.
UPDATE files SET text_due_at = @next_due WHERE files.id = (
    SELECT f.id FROM files f
    WHERE f.text_due_at <= @now AND f.lost_at IS NULL
        AND (sqlc.arg(reads_pdf)::boolean OR f.text_failure IS DISTINCT FROM 'tool_missing')
    ORDER BY f.text_due_at DESC LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
RETURNING files.id;
