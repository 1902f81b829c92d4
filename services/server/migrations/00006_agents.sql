-- +goose Up

CREATE TABLE agents (
    principal_id    uuid PRIMARY KEY REFERENCES principals,
    -- Holds only the switches that an owner has set.
    operator_config jsonb NOT NULL,
    -- Set while the agent shows as online.
    online_until    timestamptz
);
