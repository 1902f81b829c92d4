-- +goose Up

-- It counts every administrative change, so that version need count only those of rights.
ALTER TABLE permission_version ADD COLUMN directory_version bigint NOT NULL DEFAULT 1;

CREATE INDEX grants_target_idx ON grants (target_id, id) WHERE revoked_at IS NULL;
