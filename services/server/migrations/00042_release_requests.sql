-- +goose Up

ALTER TABLE files
    ADD COLUMN release_declined_at timestamptz,
    DROP CONSTRAINT files_failure_reason_check,
    ADD CONSTRAINT files_failure_reason_check CHECK (failure_reason IN ('size_mismatch', 'checksum_mismatch',
        'file_type_denied', 'aborted', 'expired', 'malware_detected', 'encrypted', 'scan_limits_exceeded',
        'scan_failed', 'suspicious'));

CREATE INDEX files_release_requests ON files (id)
WHERE release_requested_at IS NOT NULL AND release_declined_at IS NULL AND scan_status = 'error';
