-- +goose Up

ALTER TABLE run_followups
    ADD COLUMN sent_at timestamptz,
    -- True while a waiting follow-up is kept from the agent.
    ADD COLUMN held boolean NOT NULL DEFAULT false,
    -- The messages besides its own whose files it waits for, or reports as missing.
    ADD COLUMN earlier_message_ids uuid[];
UPDATE run_followups f SET sent_at = m.created_at, held = f.held_since IS NOT NULL
FROM messages m WHERE m.id = f.message_id;
ALTER TABLE run_followups ALTER COLUMN sent_at SET NOT NULL, DROP COLUMN held_since;

-- When the check put the file into quarantine. It stays after a release, and is NULL for older files.
ALTER TABLE files ADD COLUMN quarantined_at timestamptz;

DROP INDEX files_pending_by_uploader;
CREATE INDEX files_unready_by_uploader ON files (uploaded_by) WHERE deleted_at IS NULL
    AND (upload_state = 'pending' OR text_status = 'pending' OR transcript_status = 'pending' OR scan_status = 'error');
