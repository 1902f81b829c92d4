-- +goose Up

-- PostgreSQL's own compression takes longer to store a text than all else but the parser. A server that was built
-- without LZ4 keeps it.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE files ALTER extracted_text SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END
$$;
-- +goose StatementEnd
