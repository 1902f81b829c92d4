-- +goose Up

-- An unread count needs only these columns. The messages of one thread lie on
-- as many pages as there are messages, and their index entries on one or two.
ALTER TABLE messages
    DROP CONSTRAINT messages_thread_seq_key,
    ADD CONSTRAINT messages_thread_seq_key UNIQUE (thread_id, thread_seq) INCLUDE (author_principal_id, deleted_at);

-- The index is enough only for pages that have been vacuumed. By default that waits
-- until the table has grown by a fifth, and the unread messages are the newest ones.
ALTER TABLE messages SET (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 20000);
