-- +goose Up

CREATE TABLE agent_consumers (
    agent_id   uuid NOT NULL REFERENCES principals,
    name       text NOT NULL,
    acked_seq  bigint NOT NULL,
    sync_epoch uuid NOT NULL,
    PRIMARY KEY (agent_id, name)
);

CREATE TABLE drafts (
    -- Finds the events of this one draft, to redact them.
    id           uuid NOT NULL,
    principal_id uuid NOT NULL REFERENCES principals,
    thread_id    uuid NOT NULL REFERENCES threads,
    content_md   text NOT NULL,
    file_ids     uuid[] NOT NULL,
    updated_at   timestamptz NOT NULL,
    PRIMARY KEY (principal_id, thread_id)
);

CREATE TABLE read_states (
    principal_id  uuid NOT NULL REFERENCES principals,
    thread_id     uuid NOT NULL REFERENCES threads,
    last_read_seq bigint NOT NULL,
    updated_at    timestamptz NOT NULL,
    PRIMARY KEY (principal_id, thread_id)
);
CREATE INDEX read_states_recent_idx ON read_states (principal_id, updated_at);
