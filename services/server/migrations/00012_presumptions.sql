-- +goose Up

-- Ends a transaction that was sent on the strength of rows that have changed since.
-- +goose StatementBegin
CREATE FUNCTION presumption_failed(what text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'Bothy presumed % to be unchanged, and repeats the write; this needs no action', what
        USING ERRCODE = 'serialization_failure';
END
$$;
-- +goose StatementEnd
