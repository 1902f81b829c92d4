-- +goose Up

ALTER TABLE search_documents
    -- How many attachments have a text to index. The three columns after it are NULL until a job has done so.
    ADD COLUMN file_texts bigint NOT NULL DEFAULT 0,
    -- The words of the message and then those of its files, in the form of words.
    ADD COLUMN file_words text COLLATE "C",
    ADD COLUMN file_keys  int[],
    ADD COLUMN file_marks jsonb;

-- Statistics would keep samples of deleted text.
ALTER TABLE search_documents ALTER file_words SET STATISTICS 0, ALTER file_keys SET STATISTICS 0,
    ALTER file_marks SET STATISTICS 0;
-- Hashes do not compress.
ALTER TABLE search_documents ALTER file_keys SET STORAGE EXTERNAL;

CREATE INDEX search_documents_files_due_idx ON search_documents (created_at) WHERE file_texts > 0 AND file_words IS NULL;
CREATE INDEX search_documents_file_words_idx ON search_documents (created_at, message_id) WHERE file_words IS NOT NULL;
-- Every lookup reads the whole pending list, so that is kept short.
CREATE INDEX search_documents_file_keys_idx ON search_documents USING gin (file_keys)
    WITH (gin_pending_list_limit = 1024) WHERE file_keys IS NOT NULL;
