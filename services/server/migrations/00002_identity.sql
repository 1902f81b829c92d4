-- +goose Up

CREATE TABLE principals (
    id             uuid PRIMARY KEY,
    kind           text NOT NULL CHECK (kind IN ('user', 'agent', 'app')),
    handle         text NOT NULL UNIQUE CHECK (handle ~ '^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$'),
    display_name   text NOT NULL,
    is_owner       boolean NOT NULL DEFAULT false CHECK (NOT is_owner OR kind = 'user'),
    -- The files migration adds the foreign key.
    avatar_file_id uuid,
    -- Argon2id in PHC form. NULL until the person sets a password.
    password_hash  text,
    disabled       boolean NOT NULL DEFAULT false,
    version        bigint NOT NULL DEFAULT 1,
    created_at     timestamptz NOT NULL
);

CREATE TABLE groups (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    name_key   text NOT NULL UNIQUE,
    -- A built-in group holds all active people and has no member rows.
    built_in   boolean NOT NULL DEFAULT false,
    version    bigint NOT NULL DEFAULT 1,
    created_at timestamptz NOT NULL
);
INSERT INTO groups (id, name, name_key, built_in, created_at)
VALUES ('00000000-0000-7000-8000-000000000001', 'everyone', 'everyone', true, now());

CREATE TABLE group_members (
    group_id     uuid NOT NULL REFERENCES groups ON DELETE CASCADE,
    principal_id uuid NOT NULL REFERENCES principals,
    PRIMARY KEY (group_id, principal_id)
);
CREATE INDEX group_members_principal_idx ON group_members (principal_id);

CREATE TABLE tokens (
    id            uuid PRIMARY KEY,
    principal_id  uuid NOT NULL REFERENCES principals,
    name          text NOT NULL,
    secret_sha256 bytea NOT NULL UNIQUE,
    scopes        text[] NOT NULL,
    created_by    uuid REFERENCES principals,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz,
    last_used_at  timestamptz,
    revoked_at    timestamptz
);
CREATE INDEX tokens_principal_idx ON tokens (principal_id, id);

CREATE TABLE logins (
    secret_sha256 bytea PRIMARY KEY,
    principal_id  uuid NOT NULL REFERENCES principals,
    expires_at    timestamptz NOT NULL
);
CREATE INDEX logins_principal_idx ON logins (principal_id);

CREATE TABLE sign_in_links (
    secret_sha256 bytea PRIMARY KEY,
    -- NULL for the link that creates the first owner.
    principal_id  uuid REFERENCES principals,
    expires_at    timestamptz NOT NULL
);

-- Keyed by a hash of what was typed, whether or not such a handle exists:
-- people also type their password into that field.
CREATE TABLE login_attempts (
    handle_sha256 bytea PRIMARY KEY,
    attempts      bigint NOT NULL,
    expires_at    timestamptz NOT NULL
);
