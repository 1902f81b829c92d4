-- +goose Up

-- How far each follower of the event log has come.
CREATE TABLE event_followers (
    name       text PRIMARY KEY,
    -- The last event that the follower has handled.
    seq        bigint NOT NULL DEFAULT 0,
    -- NULL until the follower has run for the first time.
    sync_epoch uuid
);
INSERT INTO event_followers (name, seq, sync_epoch) SELECT 'search', seq, sync_epoch FROM search_cursor;

ALTER TABLE search_cursor DROP COLUMN seq, DROP COLUMN sync_epoch;
ALTER TABLE search_cursor RENAME TO search_rebuild;
