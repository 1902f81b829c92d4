-- +goose Up

CREATE TABLE runs (
    id                    uuid PRIMARY KEY,
    thread_id             uuid NOT NULL REFERENCES threads,
    -- A copy of the thread's channel, for lists within the caller's rights.
    channel_id            uuid NOT NULL,
    agent_id              uuid NOT NULL REFERENCES principals,
    triggered_by          uuid NOT NULL REFERENCES principals,
    triggering_message_id uuid NOT NULL REFERENCES messages,
    -- Differs from thread_id when the run lives in a new thread under its trigger.
    trigger_thread_id     uuid NOT NULL REFERENCES threads,
    -- The message of kind run that shows it. Inserted after this row.
    anchor_message_id     uuid NOT NULL REFERENCES messages DEFERRABLE INITIALLY DEFERRED,
    retry_of              uuid UNIQUE REFERENCES runs,
    state                 text NOT NULL CHECK (state IN
        ('queued', 'running', 'waiting_input', 'completed', 'failed', 'cancelled')),
    state_reason          text,
    -- Set exactly while the invocation waits for attachments, or if the run ended so.
    invocation_held_until timestamptz,
    -- The last time that a poll returned the invocation.
    delivered_at          timestamptz,
    status_line           text NOT NULL DEFAULT '',
    reply_text            text NOT NULL DEFAULT '',
    -- Counts what was reported, also beyond the limit of reply_text.
    reply_text_bytes      bigint NOT NULL DEFAULT 0,
    steps                 jsonb NOT NULL DEFAULT '[]',
    -- The card of the last question or approval, which holds its content.
    input_message_id      uuid REFERENCES messages,
    -- When the run has been queued, silent or waiting for too long.
    deadline              timestamptz NOT NULL,
    cancel_requested_at   timestamptz,
    cancel_deadline       timestamptz,
    reply_message_id      uuid REFERENCES messages,
    usage                 jsonb,
    -- Tells a repeated finish from a late one.
    finished_by_agent     boolean NOT NULL DEFAULT false,
    version               bigint NOT NULL DEFAULT 1,
    queued_at             timestamptz NOT NULL,
    started_at            timestamptz,
    finished_at           timestamptz
);
CREATE UNIQUE INDEX runs_one_active_per_thread ON runs (thread_id)
    WHERE state IN ('queued', 'running', 'waiting_input');
CREATE INDEX runs_active_idx ON runs (state, agent_id) WHERE state IN ('queued', 'running', 'waiting_input');
CREATE INDEX runs_thread_idx ON runs (thread_id, id);
CREATE INDEX runs_trigger_idx ON runs (triggering_message_id);

ALTER TABLE messages ADD FOREIGN KEY (run_id) REFERENCES runs;

-- Messages that came for an agent while its run was active.
CREATE TABLE run_followups (
    run_id     uuid NOT NULL REFERENCES runs,
    message_id uuid NOT NULL REFERENCES messages,
    author_id  uuid NOT NULL REFERENCES principals,
    thread_seq bigint NOT NULL,
    -- waiting: it starts a follow-on run. absorbed: the agent has dealt with it.
    -- carried: this run answers it together with its own trigger.
    status     text NOT NULL CHECK (status IN ('waiting', 'absorbed', 'carried')),
    PRIMARY KEY (run_id, message_id)
);

-- When the API was last known to be up. A gap means that the server was down,
-- which must not count as the silence of an agent.
CREATE TABLE run_heartbeat (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    alive_at  timestamptz
);
INSERT INTO run_heartbeat DEFAULT VALUES;

-- Signs invocation tokens. Two version 4 UUIDs give 244 bits from PostgreSQL's
-- strong random source without an extension.
CREATE TABLE invocation_key (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    secret    bytea NOT NULL
);
INSERT INTO invocation_key (secret) VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));
