-- +goose Up

-- Changing one's picture looks for earlier ones, among all of one's files.
CREATE INDEX files_avatars ON files (uploaded_by, id) WHERE purpose = 'avatar' AND deleted_at IS NULL;

-- Deleting a message looks for the run that it stands for or ends, among all runs of its thread.
CREATE INDEX runs_anchor_idx ON runs (anchor_message_id);
CREATE INDEX runs_reply_idx ON runs (reply_message_id) WHERE reply_message_id IS NOT NULL;
