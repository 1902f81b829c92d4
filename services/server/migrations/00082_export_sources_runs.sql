-- +goose Up

-- A run can expire before its messages do, and must then withdraw the exports that hold its text.
ALTER TABLE export_sources DROP CONSTRAINT export_sources_kind_check,
    ADD CONSTRAINT export_sources_kind_check
        CHECK (kind IN ('channel', 'managed_channel', 'thread', 'message', 'file', 'run'));
