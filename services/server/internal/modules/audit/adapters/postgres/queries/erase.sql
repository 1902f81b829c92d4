-- name: EraseNames :exec
-- An entry about the person or one of their tokens loses all names. One about what they did to something else loses
-- only the name of the token that they did it with.
UPDATE audit_log
SET details = details - CASE WHEN target_id = sqlc.arg(person_id) OR target_kind = 'token' AND details ->> 'principal_id' = sqlc.arg(person_id)::uuid::text
    THEN '{name,old_name,handle,old_handle,subject}'::text[] ELSE '{}' END
    - CASE WHEN actor_id = sqlc.arg(person_id) THEN '{token_name}'::text[] ELSE '{}' END
WHERE involved_ids @> ARRAY[sqlc.arg(person_id)::uuid] AND details ?| '{name,old_name,handle,old_handle,subject,token_name}'::text[];
