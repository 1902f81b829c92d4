-- +goose Up

-- A search walks these when few documents pass its filter.
CREATE INDEX search_documents_author_idx ON search_documents (author_id, created_at, message_id);
CREATE INDEX search_documents_file_idx ON search_documents (created_at, message_id) WHERE has_file;

DROP INDEX search_documents_keys_idx;

-- The keys of a document are its words, and for each two neighbours one of 4,096 keys that start with #.
-- Those narrow a phrase of common words. A key for each distinct pair would cost every message several
-- times as much, since the index descends once for each distinct key when it merges its pending list.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION search_keys(words text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    keys     text[];
    word     text;
    previous text;
BEGIN
    -- A tsvector ends at 1 MiB. A longer document gets the one key that every query asks for.
    IF octet_length(words) > 1000000 THEN
        RETURN array_to_tsvector(ARRAY['*']);
    END IF;
    keys := string_to_array(btrim(words), ' ');
    FOREACH word IN ARRAY keys LOOP
        IF previous IS NOT NULL THEN
            keys := array_append(keys, '#' || (hashtext(previous || ' ' || word) & 4095)::text);
        END IF;
        previous := word;
    END LOOP;
    RETURN array_to_tsvector(keys);
END
$$;
-- +goose StatementEnd

-- Both settings are as before.
CREATE INDEX search_documents_keys_idx ON search_documents USING gin (search_keys(words))
    WITH (gin_pending_list_limit = 2048);
ALTER INDEX search_documents_keys_idx ALTER 1 SET STATISTICS 0;
