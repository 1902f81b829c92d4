-- +goose Up

-- No foreign keys: the indexer holds the message while it writes its document.
CREATE TABLE search_documents (
    message_id uuid PRIMARY KEY,
    thread_id  uuid NOT NULL,
    channel_id uuid NOT NULL,
    author_id  uuid NOT NULL,
    has_file   boolean NOT NULL,
    created_at timestamptz NOT NULL,
    -- The folded words in their order, each with a space on both sides.
    words      text COLLATE "C" NOT NULL
);
CREATE INDEX search_documents_newest_idx ON search_documents (created_at, message_id);
CREATE INDEX search_documents_channel_idx ON search_documents (channel_id, created_at, message_id);
CREATE INDEX search_documents_thread_idx ON search_documents (thread_id);

-- A tsvector ends at 1 MiB. A longer document gets the one key that every query asks for.
CREATE FUNCTION search_keys(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
    SELECT array_to_tsvector(CASE WHEN octet_length(words) > 1000000 THEN ARRAY['*'] ELSE string_to_array(btrim(words), ' ') END)
$$;
-- Every lookup reads the whole pending list, so that is kept short.
CREATE INDEX search_documents_keys_idx ON search_documents USING gin (search_keys(words)) WITH (gin_pending_list_limit = 256);

-- Statistics would keep samples of deleted text, and no plan depends on them.
ALTER TABLE search_documents ALTER words SET STATISTICS 0;
ALTER INDEX search_documents_keys_idx ALTER 1 SET STATISTICS 0;

CREATE TABLE search_cursor (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- The last event that has been indexed.
    seq            bigint NOT NULL,
    sync_epoch     uuid NOT NULL,
    -- Set during a rebuild: the messages below this id are still to do.
    rebuild_before uuid
);
INSERT INTO search_cursor (seq, sync_epoch) SELECT 0, sync_epoch FROM event_counter;
