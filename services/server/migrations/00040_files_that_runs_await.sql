-- +goose Up

-- Both are lists of {file_id, message_id, lacks}, or NULL if empty. A file's name is content, and stays in its row.
ALTER TABLE runs
    -- What the invocation or a held follow-up waits for. NULL once the run has ended.
    ADD COLUMN awaited_files jsonb,
    -- What the agent had to do without.
    ADD COLUMN missing_files jsonb;
CREATE INDEX runs_awaiting_idx ON runs (id) WHERE awaited_files IS NOT NULL;

-- Set while a waiting follow-up is kept from the agent.
ALTER TABLE run_followups ADD COLUMN held_since timestamptz;

CREATE INDEX files_pending_by_uploader ON files (uploaded_by) WHERE deleted_at IS NULL
    AND (upload_state = 'pending' OR text_status = 'pending' OR transcript_status = 'pending');

UPDATE runs SET awaited_files = (
    SELECT jsonb_agg(jsonb_build_object('file_id', a.file_id, 'message_id', a.message_id, 'lacks', 'check'))
    FROM message_attachments a JOIN files f ON f.id = a.file_id
    WHERE f.upload_state = 'pending' AND a.message_id = ANY(runs.triggering_message_id || ARRAY(
        SELECT message_id FROM run_followups WHERE run_id = runs.id AND status = 'carried')))
WHERE state = 'queued' AND invocation_held_until IS NOT NULL;
