-- name: EndSecondLook :exec
UPDATE files SET second_look_due = false WHERE id = $1;
