-- +goose Up

-- One row, locked last by every writer, so that seq is gapless and in commit
-- order. A sequence would let a reader step over a commit that is still open.
CREATE TABLE event_counter (
    singleton  boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    last_seq   bigint NOT NULL DEFAULT 0,
    -- Events up to here have been removed, so an older cursor would miss some.
    pruned_seq bigint NOT NULL DEFAULT 0,
    -- Changes when history is replaced, which makes every cursor invalid.
    sync_epoch uuid NOT NULL DEFAULT gen_random_uuid()
) WITH (fillfactor = 10);
INSERT INTO event_counter DEFAULT VALUES;

-- No foreign keys: they would take row locks after the counter.
CREATE TABLE event_log (
    seq                   bigint PRIMARY KEY,
    id                    uuid NOT NULL,
    type                  text NOT NULL,
    schema_version        integer NOT NULL DEFAULT 1,
    occurred_at           timestamptz NOT NULL,
    actor_id              uuid,
    actor_kind            text,
    space_id              uuid,
    channel_id            uuid,
    thread_id             uuid,
    resource_kind         text NOT NULL,
    resource_id           uuid NOT NULL,
    resource_version      bigint,
    client_msg_id         uuid,
    correlation_id        uuid,
    receive_action        text NOT NULL,
    audience_principal_id uuid,
    truncated             boolean NOT NULL DEFAULT false,
    redacted              boolean NOT NULL DEFAULT false,
    -- json, not jsonb: the bytes that were measured are the bytes delivered.
    payload               json NOT NULL
);
CREATE INDEX event_log_resource_idx ON event_log (resource_id);

CREATE TABLE idempotency_keys (
    principal_id   uuid NOT NULL,
    key            text NOT NULL,
    request_sha256 bytea NOT NULL,
    status         bigint NOT NULL DEFAULT 0,
    body           bytea,
    -- The permission checks that the first request passed. A replay repeats them.
    checks         jsonb NOT NULL DEFAULT '[]',
    -- Every id in the body, so that deleting a thing finds the answers that quote it.
    quoted_ids     uuid[],
    redacted       boolean NOT NULL DEFAULT false,
    expires_at     timestamptz NOT NULL,
    PRIMARY KEY (principal_id, key)
);
CREATE INDEX idempotency_keys_expires_idx ON idempotency_keys (expires_at);
CREATE INDEX idempotency_keys_quoted_idx ON idempotency_keys USING gin (quoted_ids);
