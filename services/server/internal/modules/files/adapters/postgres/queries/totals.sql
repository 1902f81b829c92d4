-- name: AddToTotals :exec
INSERT INTO file_totals (file_count, used_bytes) VALUES ($1, $2);

-- name: Totals :one
SELECT coalesce(sum(file_count), 0)::bigint AS file_count, coalesce(sum(used_bytes), 0)::bigint AS used_bytes
FROM file_totals;

-- name: FoldTotals :exec
-- Replaces the rows with their sum. Of two at once, each adds up only the rows that it has deleted itself.
WITH folded AS (DELETE FROM file_totals WHERE (SELECT count(*) FROM file_totals) > 1 RETURNING *)
INSERT INTO file_totals (file_count, used_bytes)
SELECT sum(folded.file_count), sum(folded.used_bytes) FROM folded HAVING count(*) > 0;
