-- name: ErasePerson :exec
-- visibility: a write.
-- The text is searched, because an answer can name someone whom it does not quote, as who has answered a card.
WITH own AS (DELETE FROM idempotency_keys WHERE idempotency_keys.principal_id = @person_id)
UPDATE idempotency_keys SET body = NULL, quoted_ids = NULL, redacted = true
WHERE idempotency_keys.principal_id <> @person_id AND position(sqlc.arg(id_as_text)::bytea IN body) > 0;
