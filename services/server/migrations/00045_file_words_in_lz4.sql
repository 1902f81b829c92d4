-- +goose Up

-- A search unpacks the words of each file that it judges, which LZ4 does several times as fast as PostgreSQL's own
-- compression. A server that was built without LZ4 keeps that.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE search_documents ALTER file_words SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END
$$;
-- +goose StatementEnd
