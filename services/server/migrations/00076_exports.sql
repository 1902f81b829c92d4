-- +goose Up

-- An export of a channel or of a person. The zip lies in the file store, under the id of its build.
CREATE TABLE exports (
    id            uuid PRIMARY KEY,
    requester_id  uuid NOT NULL REFERENCES principals (id),
    channel_id    uuid REFERENCES channels (id),
    person_id     uuid REFERENCES principals (id),
    state         text NOT NULL CHECK (state IN ('queued', 'running', 'ready', 'failed', 'withdrawn')),
    -- Why it has failed or is withdrawn. On one that is running, it says that the build is spoiled.
    reason        text NOT NULL DEFAULT '',
    -- Each attempt has a build of its own. Its id is also the bound below which the ids of its messages lie.
    build_id      uuid UNIQUE,
    attempts      bigint NOT NULL DEFAULT 0,
    percent       bigint NOT NULL DEFAULT 0,
    message_count bigint NOT NULL DEFAULT 0,
    file_count    bigint NOT NULL DEFAULT 0,
    size_bytes    bigint NOT NULL DEFAULT 0,
    created_at    timestamptz NOT NULL,
    -- When it was last queued, or its build last reported.
    alive_at      timestamptz NOT NULL,
    expires_at    timestamptz,
    CHECK ((channel_id IS NULL) <> (person_id IS NULL))
);

CREATE UNIQUE INDEX exports_subject_key ON exports (requester_id, (coalesce(channel_id, person_id)));

-- What a build has copied from. It has no foreign keys, because its rows are many and leave in the background.
CREATE TABLE export_sources (
    build_id  uuid NOT NULL,
    kind      text NOT NULL CHECK (kind IN ('channel', 'thread', 'message', 'file')),
    source_id uuid NOT NULL,
    PRIMARY KEY (build_id, kind, source_id)
);
