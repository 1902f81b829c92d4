-- +goose Up

-- Merging the pending list costs one descent for each distinct word, so a longer list leaves
-- more CPU to the sends. Every lookup reads the whole list, which keeps this below the default.
ALTER INDEX search_documents_keys_idx SET (gin_pending_list_limit = 2048);
