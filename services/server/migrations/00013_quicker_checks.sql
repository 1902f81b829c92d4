-- +goose Up

-- PostgreSQL parses the CHECK constraints of a table anew for every statement that
-- writes it, and keeps a function compiled. Each send writes these two tables.

-- +goose StatementBegin
CREATE FUNCTION message_is_consistent(origin text, kind text, system_code text, run_id uuid, components jsonb, trigger_state text)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN origin IN ('human', 'agent', 'app', 'system')
        AND kind IN ('text', 'system', 'run', 'voice', 'card')
        AND (kind = 'system') = (system_code IS NOT NULL)
        AND (kind = 'run') = (run_id IS NOT NULL)
        AND (components IS NULL OR kind = 'card')
        AND (trigger_state IS NULL OR trigger_state IN
            ('received', 'queued', 'working', 'done', 'failed', 'cancelled', 'followup_delivered'));
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION thread_is_consistent(kind text, state text, title_source text)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN kind IN ('main', 'thread')
        AND (state = 'open' OR state = 'closed' AND kind = 'thread')
        AND title_source IN ('user', 'derived');
END
$$;
-- +goose StatementEnd

-- NOT VALID spares the upgrade a scan: the rows have passed the same conditions already.
ALTER TABLE threads
    DROP CONSTRAINT threads_kind_check,
    DROP CONSTRAINT threads_check,
    DROP CONSTRAINT threads_title_source_check,
    ADD CONSTRAINT threads_consistent_check CHECK (thread_is_consistent(kind, state, title_source)) NOT VALID;
ALTER TABLE messages
    DROP CONSTRAINT messages_origin_check,
    DROP CONSTRAINT messages_kind_check,
    DROP CONSTRAINT messages_check,
    DROP CONSTRAINT messages_check1,
    DROP CONSTRAINT messages_check2,
    DROP CONSTRAINT messages_trigger_state_check,
    ADD CONSTRAINT messages_consistent_check
        CHECK (message_is_consistent(origin, kind, system_code, run_id, components, trigger_state)) NOT VALID;
