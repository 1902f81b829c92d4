-- +goose Up

CREATE TABLE spaces (
    id                        uuid PRIMARY KEY,
    name                      text NOT NULL,
    name_key                  text NOT NULL UNIQUE,
    default_operator_agent_id uuid REFERENCES principals,
    version                   bigint NOT NULL DEFAULT 1,
    created_at                timestamptz NOT NULL
);

-- Names are not unique here: a refusal would reveal a private channel.
CREATE TABLE channels (
    id                     uuid PRIMARY KEY,
    space_id               uuid REFERENCES spaces CHECK ((kind = 'dm') = (space_id IS NULL)),
    name                   text NOT NULL,
    name_key               text NOT NULL,
    kind                   text NOT NULL CHECK (kind IN ('text', 'forum', 'dm')),
    -- Ascending, so that one set of people has one conversation.
    member_ids             uuid[] UNIQUE CHECK ((kind = 'dm') = (member_ids IS NOT NULL)),
    private                boolean NOT NULL,
    read_only              boolean NOT NULL DEFAULT false,
    archived               boolean NOT NULL DEFAULT false,
    topic                  text NOT NULL,
    prompt                 text NOT NULL DEFAULT '',
    main_thread_id         uuid CHECK ((kind = 'forum') = (main_thread_id IS NULL)),
    operator_agent_id      uuid REFERENCES principals,
    require_mention        boolean NOT NULL DEFAULT true,
    thread_require_mention boolean NOT NULL DEFAULT false,
    auto_thread            boolean NOT NULL DEFAULT true,
    version                bigint NOT NULL DEFAULT 1,
    created_at             timestamptz NOT NULL
);
CREATE INDEX channels_space_idx ON channels (space_id, id);
CREATE INDEX channels_member_idx ON channels USING gin (member_ids);

CREATE TABLE forum_tags (
    id         uuid PRIMARY KEY,
    channel_id uuid NOT NULL REFERENCES channels,
    name       text NOT NULL,
    name_key   text NOT NULL,
    UNIQUE (channel_id, name_key)
);

-- Every send updates last_seq. It is in no index and pages keep free room, so
-- that update touches no index.
CREATE TABLE threads (
    id                uuid PRIMARY KEY,
    channel_id        uuid NOT NULL REFERENCES channels,
    kind              text NOT NULL CHECK (kind IN ('main', 'thread')),
    state             text NOT NULL DEFAULT 'open' CHECK (state = 'open' OR state = 'closed' AND kind = 'thread'),
    title             text NOT NULL,
    title_source      text NOT NULL CHECK (title_source IN ('user', 'derived')),
    -- The message that a derived title quotes, so that deleting it can remove the quote.
    title_message_id  uuid,
    parent_message_id uuid UNIQUE,
    tag_ids           uuid[] NOT NULL,
    operator_agent_id uuid REFERENCES principals,
    -- The agent that last ran here. It hears messages that mention nobody.
    last_agent_id     uuid REFERENCES principals,
    last_seq          bigint NOT NULL DEFAULT 0,
    last_message_at   timestamptz,
    created_by        uuid NOT NULL REFERENCES principals,
    version           bigint NOT NULL DEFAULT 1,
    created_at        timestamptz NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX threads_channel_idx ON threads (channel_id, id);
CREATE INDEX threads_title_message_idx ON threads (title_message_id) WHERE title_message_id IS NOT NULL;

ALTER TABLE channels ADD FOREIGN KEY (main_thread_id) REFERENCES threads DEFERRABLE INITIALLY DEFERRED;
