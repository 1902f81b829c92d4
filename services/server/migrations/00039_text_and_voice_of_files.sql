-- +goose Up

ALTER TABLE files
    -- The file is of a kind that can hold a location, and the check could not make sure that it has none.
    ADD COLUMN location_may_remain boolean NOT NULL DEFAULT false,
    ADD COLUMN release_requested_at timestamptz,
    -- Of a voice message, as its sender says.
    ADD COLUMN duration_ms bigint,
    ADD COLUMN transcript_language text,
    ADD COLUMN transcript_attempts bigint NOT NULL DEFAULT 0,
    -- A run waits for a text that is 'pending', but not for one in the 'backlog'.
    ADD COLUMN text_status text NOT NULL DEFAULT 'none'
        CHECK (text_status IN ('none', 'backlog', 'pending', 'done', 'failed')),
    ADD COLUMN text_failure text,
    ADD COLUMN text_truncated boolean NOT NULL DEFAULT false,
    -- From then on any worker may extract the text.
    ADD COLUMN text_due_at timestamptz,
    -- Large, so a query names its columns.
    ADD COLUMN extracted_text text,
    ADD CONSTRAINT files_deleted_text_check
        CHECK (deleted_at IS NULL OR (extracted_text IS NULL AND transcript_text IS NULL));

-- Statistics would keep samples of deleted text.
ALTER TABLE files ALTER extracted_text SET STATISTICS 0;

UPDATE files SET text_status = 'backlog', text_due_at = created_at
WHERE purpose = 'attachment' AND scan_status IN ('clean', 'skipped') AND deleted_at IS NULL
    AND (mime_type !~ '^(image|audio|video)/' OR mime_type = 'image/svg+xml');

CREATE INDEX files_text_due ON files (text_due_at) WHERE text_due_at IS NOT NULL;
CREATE INDEX files_untranscribed ON files (id) WHERE transcript_status = 'pending' AND deleted_at IS NULL;
