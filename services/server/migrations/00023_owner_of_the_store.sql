-- +goose Up

-- The instance, as the mark in its store names it. A copy of the database is the
-- same instance, and a restore makes another.
CREATE TABLE file_store_owner (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    instance_id    uuid NOT NULL DEFAULT gen_random_uuid(),
    -- The instance had files before stores were marked, so it may claim a store that has no mark.
    predates_marks boolean NOT NULL
);
INSERT INTO file_store_owner (predates_marks) SELECT EXISTS (SELECT FROM files);

ALTER TABLE files
    -- When the store last refused to delete what the row does not need.
    ADD COLUMN purge_refused_at timestamptz,
    -- Since when the store has lacked an object that the row needs.
    ADD COLUMN lost_at timestamptz;
CREATE INDEX files_lost ON files (id) WHERE lost_at IS NOT NULL;
