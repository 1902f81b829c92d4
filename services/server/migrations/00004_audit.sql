-- +goose Up

CREATE TABLE audit_log (
    id             uuid PRIMARY KEY,
    occurred_at    timestamptz NOT NULL,
    action         text NOT NULL,
    actor_id       uuid,
    target_kind    text NOT NULL,
    target_id      uuid,
    details        jsonb NOT NULL,
    correlation_id uuid
);
CREATE INDEX audit_log_action_idx ON audit_log (action, id);
