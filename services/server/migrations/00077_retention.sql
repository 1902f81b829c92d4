-- +goose Up

-- Zero keeps messages for good. A channel without a value follows its space.
ALTER TABLE spaces ADD COLUMN retention_days integer NOT NULL DEFAULT 0 CHECK (retention_days >= 0);
ALTER TABLE channels ADD COLUMN retention_days integer CHECK (retention_days >= 0);

-- The messages of a thread are those from first_seq to last_seq, without a gap.
ALTER TABLE threads ADD COLUMN first_seq bigint NOT NULL DEFAULT 1;

-- An import can put old messages behind young ones, so the order of a thread does not tell what is due.
CREATE INDEX messages_age_idx ON messages (channel_id, created_at);
-- Without it, the foreign key would read the whole table for each row that leaves.
CREATE INDEX messages_reply_to_idx ON messages (reply_to_message_id) WHERE reply_to_message_id IS NOT NULL;
