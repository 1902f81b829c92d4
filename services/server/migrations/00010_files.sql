-- +goose Up

CREATE TABLE files (
    id                 uuid PRIMARY KEY,
    object_key         text NOT NULL UNIQUE,
    -- As announced until the check ends, then of the stored bytes.
    sha256             bytea NOT NULL,
    size_bytes         bigint NOT NULL,
    mime_type          text NOT NULL DEFAULT 'application/octet-stream',
    declared_mime_type text,
    original_name      text NOT NULL,
    -- The name case-folded by the server, because lower() depends on the locale.
    name_key           text NOT NULL,
    uploaded_by        uuid NOT NULL REFERENCES principals ON DELETE RESTRICT,
    -- The run whose invocation token uploaded it. No other run reaches it until it is attached.
    run_id             uuid,
    purpose            text NOT NULL DEFAULT 'attachment' CHECK (purpose IN ('attachment', 'avatar')),
    scope_channel_id   uuid REFERENCES channels ON DELETE RESTRICT,
    upload_state       text NOT NULL DEFAULT 'pending' CHECK (upload_state IN ('pending', 'complete', 'failed')),
    scan_status        text NOT NULL DEFAULT 'pending'
        CHECK (scan_status IN ('pending', 'clean', 'skipped', 'infected', 'error')),
    failure_reason     text CHECK (failure_reason IN ('size_mismatch', 'checksum_mismatch', 'file_type_denied',
        'aborted', 'expired', 'malware_detected', 'encrypted', 'scan_limits_exceeded', 'scan_failed')),
    wait_reason        text,
    width              bigint,
    height             bigint,
    metadata_removed   boolean NOT NULL DEFAULT false,
    thumbnails         jsonb,
    transcript_status  text NOT NULL DEFAULT 'none' CHECK (transcript_status IN ('none', 'pending', 'done', 'failed')),
    transcript_text    text,
    transcript_source  text CHECK (transcript_source IN ('agent', 'service')),
    search_vector      tsvector GENERATED ALWAYS AS (
        setweight(to_tsvector('simple', original_name), 'A') ||
        setweight(to_tsvector('simple', coalesce(transcript_text, '')), 'B')) STORED,
    -- The store may hold bytes of this file that the row does not need.
    purge_due          boolean NOT NULL DEFAULT false,
    created_at         timestamptz NOT NULL,
    deleted_at         timestamptz,
    CONSTRAINT files_scope_check CHECK ((purpose = 'attachment') = (scope_channel_id IS NOT NULL)),
    CONSTRAINT files_verdict_check CHECK ((upload_state = 'complete') = (scan_status <> 'pending')),
    CONSTRAINT files_deleted_check CHECK (deleted_at IS NULL OR (original_name = '' AND name_key = ''))
);
CREATE INDEX files_by_uploader ON files (uploaded_by, created_at DESC);
CREATE INDEX files_unscanned ON files (scan_status) WHERE scan_status = 'pending';
CREATE INDEX files_pending ON files (upload_state, created_at) WHERE upload_state = 'pending';
CREATE INDEX files_search ON files USING gin (search_vector);
CREATE INDEX files_by_size ON files (size_bytes, id) WHERE deleted_at IS NULL;
CREATE INDEX files_to_purge ON files (id) WHERE purge_due;
CREATE INDEX files_deleted ON files (deleted_at) WHERE deleted_at IS NOT NULL;

-- Every file has one session, for as long as its row exists.
CREATE TABLE file_upload_sessions (
    file_id             uuid PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    mode                text NOT NULL DEFAULT 'direct' CHECK (mode IN ('direct', 'presigned')),
    state               text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'completed', 'aborted', 'expired')),
    declared_size_bytes bigint NOT NULL,
    declared_sha256     bytea NOT NULL,
    part_size_bytes     bigint NOT NULL,
    part_count          bigint NOT NULL,
    storage_upload_id   text,
    created_at          timestamptz NOT NULL,
    expires_at          timestamptz NOT NULL,
    completed_at        timestamptz,
    -- Set from the completion until the file is final. The sweep queues the check
    -- again at check_due_at, or for 'scanner_away' when the scanner is back.
    check_state         text CHECK (check_state IN ('queued', 'running', 'delayed', 'scanner_away')),
    check_due_at        timestamptz,
    -- Counts the starts of the check. Only the latest round may write its result.
    check_round         bigint NOT NULL DEFAULT 0,
    -- Rounds in which a working scanner gave no verdict, and rounds whose process died.
    check_failures      bigint NOT NULL DEFAULT 0,
    check_lapses        bigint NOT NULL DEFAULT 0,
    -- When cleanup next asks whether anyone uses the file. NULL once somebody does.
    review_at           timestamptz
);
CREATE INDEX file_upload_sessions_open ON file_upload_sessions (expires_at) WHERE state = 'open';
CREATE INDEX file_upload_sessions_checking ON file_upload_sessions (file_id) WHERE check_state IS NOT NULL;
CREATE INDEX file_upload_sessions_review ON file_upload_sessions (review_at) WHERE review_at IS NOT NULL;

CREATE TABLE file_upload_parts (
    file_id     uuid NOT NULL REFERENCES file_upload_sessions ON DELETE CASCADE,
    part_number bigint NOT NULL,
    size_bytes  bigint NOT NULL,
    sha256      bytea NOT NULL,
    -- Only S3 gives one.
    etag        text,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (file_id, part_number)
);

-- What a worker last saw of the scanner, for the processes that have none.
CREATE TABLE file_scanner_state (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    problem       text,
    cause         text,
    signatures_at timestamptz,
    reported_at   timestamptz NOT NULL
);

CREATE TABLE message_attachments (
    message_id uuid NOT NULL REFERENCES messages ON DELETE CASCADE,
    file_id    uuid NOT NULL UNIQUE REFERENCES files ON DELETE RESTRICT,
    position   smallint NOT NULL,
    -- Copies from the message, so that files decides who may read without asking messaging.
    thread_id  uuid NOT NULL,
    channel_id uuid NOT NULL,
    PRIMARY KEY (message_id, position)
);
CREATE INDEX message_attachments_by_thread ON message_attachments (thread_id);

ALTER TABLE principals ADD CONSTRAINT principals_avatar_file_id_fkey
    FOREIGN KEY (avatar_file_id) REFERENCES files ON DELETE SET NULL;
