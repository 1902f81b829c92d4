-- name: TicketKey :one
SELECT secret FROM ticket_key;

-- name: CreateTicketKey :one
-- Returns the key of another process if that was first.
INSERT INTO ticket_key (secret) VALUES ($1) ON CONFLICT (singleton) DO UPDATE SET singleton = true RETURNING secret;
