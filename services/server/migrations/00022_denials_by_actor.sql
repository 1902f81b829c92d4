-- +goose Up

-- Each denial counts the recent ones of its actor.
CREATE INDEX audit_log_denials_idx ON audit_log (actor_id, occurred_at) WHERE action = 'access.denied';
