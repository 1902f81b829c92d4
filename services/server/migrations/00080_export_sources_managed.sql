-- +goose Up

-- The export of a person has their hooks and schedules, which only those who manage the channel may read.
ALTER TABLE export_sources DROP CONSTRAINT export_sources_kind_check,
    ADD CONSTRAINT export_sources_kind_check CHECK (kind IN ('channel', 'managed_channel', 'thread', 'message', 'file'));
