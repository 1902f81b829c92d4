-- +goose Up

-- ANALYZE keeps samples of each column, which outlast the deletion of a message. So no column that a deletion erases
-- has statistics. Setting a column to the type that it has drops the samples that exist, and rewrites no table.
ALTER TABLE messages
    ALTER content_md TYPE text, ALTER content_md SET STATISTICS 0,
    ALTER components TYPE jsonb, ALTER components SET STATISTICS 0;
ALTER TABLE message_revisions
    ALTER content_md TYPE text, ALTER content_md SET STATISTICS 0;
ALTER TABLE drafts
    ALTER content_md TYPE text, ALTER content_md SET STATISTICS 0;
ALTER TABLE threads
    ALTER title TYPE text, ALTER title SET STATISTICS 0;
ALTER TABLE idempotency_keys
    ALTER body TYPE bytea, ALTER body SET STATISTICS 0;
ALTER TABLE runs
    ALTER status_line TYPE text, ALTER status_line SET STATISTICS 0,
    ALTER detail TYPE text, ALTER detail SET STATISTICS 0;
ALTER TABLE run_text
    ALTER piece TYPE text, ALTER piece SET STATISTICS 0;
ALTER TABLE run_steps
    ALTER step_id TYPE text, ALTER step_id SET STATISTICS 0,
    ALTER step TYPE jsonb, ALTER step SET STATISTICS 0;
ALTER TABLE files
    ALTER original_name TYPE text, ALTER original_name SET STATISTICS 0,
    ALTER name_key TYPE text, ALTER name_key SET STATISTICS 0,
    ALTER transcript_text TYPE text, ALTER transcript_text SET STATISTICS 0;

-- The last statement has built this index anew, without its setting.
ALTER INDEX files_by_name ALTER 1 SET STATISTICS 0;
