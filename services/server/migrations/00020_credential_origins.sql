-- +goose Up

-- A token, login or link ends with parent_token_id, the token that it was made with, and with the ownership of
-- vouched_by, the owner whose link let its holder in.
ALTER TABLE tokens
    ADD COLUMN parent_token_id uuid REFERENCES tokens,
    ADD COLUMN vouched_by uuid REFERENCES principals;
CREATE INDEX tokens_parent_idx ON tokens (parent_token_id) WHERE parent_token_id IS NOT NULL;
CREATE INDEX tokens_vouched_idx ON tokens (vouched_by) WHERE vouched_by IS NOT NULL;

ALTER TABLE logins
    -- The default gives the logins that exist a version 7 id that sorts before all later ones.
    ADD COLUMN id uuid NOT NULL UNIQUE DEFAULT overlay(gen_random_uuid()::text PLACING '00000000-0000-7' FROM 1)::uuid,
    -- NULL for a login from before this column.
    ADD COLUMN created_at timestamptz,
    ADD COLUMN last_used_at timestamptz,
    ADD COLUMN user_agent text NOT NULL DEFAULT '',
    ADD COLUMN parent_token_id uuid REFERENCES tokens,
    ADD COLUMN vouched_by uuid REFERENCES principals;
ALTER TABLE logins ALTER COLUMN id DROP DEFAULT;
CREATE INDEX logins_parent_idx ON logins (parent_token_id) WHERE parent_token_id IS NOT NULL;
CREATE INDEX logins_vouched_idx ON logins (vouched_by) WHERE vouched_by IS NOT NULL;

ALTER TABLE sign_in_links
    -- NULL for a link that was made on the host.
    ADD COLUMN created_by uuid REFERENCES principals,
    ADD COLUMN parent_token_id uuid REFERENCES tokens,
    ADD COLUMN vouched_by uuid REFERENCES principals;

-- A person has one link at most, so the newest audit entry about them tells who made it and whether their password
-- has changed since. Links that would be void under the new rules go.
WITH newest AS (
    SELECT DISTINCT ON (target_id) target_id, action, actor_id FROM audit_log
    WHERE action IN ('user.sign_in_link_created', 'user.password_set') ORDER BY target_id, id DESC
)
UPDATE sign_in_links
SET created_by = actor_id, vouched_by = nullif(actor_id, principal_id),
    expires_at = CASE WHEN action = 'user.password_set' THEN 'epoch' ELSE expires_at END
FROM newest WHERE target_id = principal_id;
DELETE FROM sign_in_links
WHERE expires_at = 'epoch' OR vouched_by IN (SELECT id FROM principals WHERE disabled OR NOT is_owner);

-- Tells a person that an owner's link for them was used, until they dismiss it.
CREATE TABLE sign_in_notices (
    -- The id of the login that the link opened. The notice outlives that login.
    id              uuid PRIMARY KEY,
    principal_id    uuid NOT NULL REFERENCES principals,
    link_created_by uuid NOT NULL REFERENCES principals,
    password_set    boolean NOT NULL,
    user_agent      text NOT NULL,
    used_at         timestamptz NOT NULL
);
CREATE INDEX sign_in_notices_principal_idx ON sign_in_notices (principal_id, id);
