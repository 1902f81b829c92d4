-- +goose Up

-- False for a file that comes in one request. If that is cut off, its sender can neither go on nor abort.
ALTER TABLE file_upload_sessions ADD COLUMN resumable boolean NOT NULL DEFAULT true;
