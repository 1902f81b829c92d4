-- +goose Up

CREATE TABLE permission_version (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    version   bigint NOT NULL DEFAULT 1
);
INSERT INTO permission_version DEFAULT VALUES;

-- Subject and target each name one of several tables, so they have no foreign key.
CREATE TABLE grants (
    id               uuid PRIMARY KEY,
    subject_kind     text NOT NULL CHECK (subject_kind IN ('user', 'group', 'agent', 'app')),
    subject_id       uuid NOT NULL,
    target_kind      text NOT NULL CHECK (target_kind IN ('instance', 'space', 'channel')),
    target_id        uuid CHECK ((target_kind = 'instance') = (target_id IS NULL)),
    level            text NOT NULL CHECK (level IN ('read', 'write', 'trigger')),
    capabilities     text[] NOT NULL CHECK (capabilities <@ '{upload,approve_actions,manage}'),
    reason           text NOT NULL,
    created_by       uuid NOT NULL REFERENCES principals,
    created_at       timestamptz NOT NULL,
    expires_at       timestamptz,
    expiry_announced boolean NOT NULL DEFAULT false,
    revoked_at       timestamptz
);
CREATE INDEX grants_subject_idx ON grants (subject_id) WHERE revoked_at IS NULL;
CREATE INDEX grants_expiry_idx ON grants (expires_at)
    WHERE expires_at IS NOT NULL AND revoked_at IS NULL AND NOT expiry_announced;
