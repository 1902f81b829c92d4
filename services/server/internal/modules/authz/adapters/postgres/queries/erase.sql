-- name: EraseGrantReasons :exec
UPDATE grants SET reason = ''
WHERE reason <> '' AND (subject_id = @person_id OR sqlc.arg(also_given)::boolean AND created_by = @person_id);
