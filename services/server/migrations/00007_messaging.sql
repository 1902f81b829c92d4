-- +goose Up

CREATE TABLE messages (
    id                    uuid PRIMARY KEY,
    -- Thread and author have no foreign key, whose check would lock a row for
    -- each send. Neither is ever deleted, and the writer holds the thread's lock.
    thread_id             uuid NOT NULL,
    -- A copy of the thread's channel, written under the thread's lock. A foreign
    -- key would make every send lock the channel row.
    channel_id            uuid NOT NULL,
    thread_seq            bigint NOT NULL,
    author_principal_id   uuid NOT NULL,
    client_msg_id         uuid NOT NULL,
    client_payload_sha256 bytea NOT NULL,
    origin                text NOT NULL CHECK (origin IN ('human', 'agent', 'app', 'system')),
    kind                  text NOT NULL CHECK (kind IN ('text', 'system', 'run', 'voice', 'card')),
    content_md            text NOT NULL,
    content_format        smallint NOT NULL DEFAULT 1,
    system_code           text CHECK ((kind = 'system') = (system_code IS NOT NULL)),
    reply_to_message_id   uuid REFERENCES messages,
    -- The runs migration adds the foreign key.
    run_id                uuid CHECK ((kind = 'run') = (run_id IS NOT NULL)),
    silent                boolean NOT NULL,
    has_attachments       boolean NOT NULL DEFAULT false,
    trigger_state         text CHECK (trigger_state IN
        ('received', 'queued', 'working', 'done', 'failed', 'cancelled', 'followup_delivered')),
    trigger_state_reason  text,
    components            jsonb CHECK (components IS NULL OR kind = 'card'),
    pinned                boolean NOT NULL DEFAULT false,
    version               bigint NOT NULL DEFAULT 1,
    created_at            timestamptz NOT NULL,
    edited_at             timestamptz,
    deleted_at            timestamptz,
    CONSTRAINT messages_thread_seq_key UNIQUE (thread_id, thread_seq),
    CONSTRAINT messages_client_msg_id_key UNIQUE (client_msg_id, author_principal_id),
    CONSTRAINT messages_has_attachments_deleted_check CHECK (deleted_at IS NULL OR NOT has_attachments)
);
CREATE INDEX messages_pinned_idx ON messages (channel_id, id) WHERE pinned;

CREATE TABLE mentions (
    message_id   uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
    principal_id uuid NOT NULL REFERENCES principals,
    -- Copies that let a mention be counted without its message.
    thread_id    uuid NOT NULL,
    thread_seq   bigint NOT NULL,
    by_self      boolean NOT NULL,
    PRIMARY KEY (message_id, principal_id)
);
CREATE INDEX mentions_principal_idx ON mentions (principal_id, message_id);
CREATE INDEX mentions_unread_idx ON mentions (principal_id, thread_id, thread_seq) WHERE NOT by_self;

CREATE TABLE message_revisions (
    id          uuid PRIMARY KEY,
    message_id  uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
    content_md  text NOT NULL,
    created_at  timestamptz NOT NULL,
    replaced_at timestamptz NOT NULL
);
CREATE INDEX message_revisions_message_idx ON message_revisions (message_id, id);

CREATE TABLE reactions (
    message_id   uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
    emoji        text NOT NULL,
    principal_id uuid NOT NULL REFERENCES principals,
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (message_id, emoji, principal_id)
);

ALTER TABLE threads ADD CONSTRAINT threads_parent_message_id_fkey
    FOREIGN KEY (parent_message_id) REFERENCES messages (id) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;
