-- name: AllActiveRuns :many
-- visibility: for a restore; ids only.
SELECT id FROM runs WHERE state IN ('queued', 'running', 'waiting_input') ORDER BY id;
