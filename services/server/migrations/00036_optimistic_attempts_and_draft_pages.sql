-- +goose Up

DROP FUNCTION presumption_failed;

-- Ends a transaction that relied on cached rows which have changed or are locked.
-- +goose StatementBegin
CREATE FUNCTION optimistic_attempt_failed(what text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE '% that Bothy had cached has changed or is locked, so Bothy repeats the write; this needs no action', what
        USING ERRCODE = 'serialization_failure';
END
$$;
-- +goose StatementEnd

-- A page of drafts is read in this order.
DROP INDEX drafts_kept_idx;
CREATE INDEX drafts_kept_idx ON drafts (principal_id, thread_id) WHERE NOT deleted;
