-- +goose Up

-- Takes numbers from the event counter for rows that stand for an event, and
-- returns the one before the first. The counter stays locked until the commit.
-- +goose StatementBegin
CREATE FUNCTION take_event_seqs(how_many integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint;
BEGIN
    UPDATE event_counter SET last_seq = last_seq + how_many RETURNING last_seq - how_many INTO taken;
    RETURN taken;
END
$$;
-- +goose StatementEnd

-- A row carries the seq of its last change, or 0 if that has left the log. The
-- foreign keys go, because they would take row locks after the counter.
ALTER TABLE drafts
    DROP CONSTRAINT drafts_principal_id_fkey,
    DROP CONSTRAINT drafts_thread_id_fkey,
    DROP COLUMN id,
    ADD COLUMN deleted        boolean NOT NULL DEFAULT false,
    ADD COLUMN seq            bigint NOT NULL DEFAULT 0,
    ADD COLUMN event_id       uuid,
    ADD COLUMN correlation_id uuid;
ALTER TABLE read_states
    DROP CONSTRAINT read_states_principal_id_fkey,
    DROP CONSTRAINT read_states_thread_id_fkey,
    ADD COLUMN seq            bigint NOT NULL DEFAULT 0,
    ADD COLUMN event_id       uuid,
    ADD COLUMN correlation_id uuid;
DROP INDEX read_states_recent_idx;

-- The rows take over from their last events, so a cursor from before goes on as it would have.
WITH removed AS (
    DELETE FROM event_log WHERE resource_kind IN ('draft', 'read_state')
    RETURNING seq, id, type, occurred_at, correlation_id, resource_kind, audience_principal_id, thread_id
), latest AS (
    SELECT DISTINCT ON (resource_kind, audience_principal_id, thread_id) * FROM removed
    ORDER BY resource_kind, audience_principal_id, thread_id, seq DESC
), of_read_states AS (
    UPDATE read_states r SET seq = e.seq, event_id = e.id, correlation_id = e.correlation_id
    FROM latest e
    WHERE e.resource_kind = 'read_state' AND r.principal_id = e.audience_principal_id AND r.thread_id = e.thread_id
)
INSERT INTO drafts (principal_id, thread_id, deleted, content_md, file_ids, updated_at, seq, event_id, correlation_id)
SELECT audience_principal_id, thread_id, true, '', '{}', occurred_at, seq, id, correlation_id
FROM latest WHERE resource_kind = 'draft'
ON CONFLICT (principal_id, thread_id) DO UPDATE
SET seq = excluded.seq, event_id = excluded.event_id, correlation_id = excluded.correlation_id;

-- The tail reads everybody's newest changes, and a resume those of one person.
CREATE INDEX drafts_seq_idx ON drafts (seq);
CREATE INDEX drafts_principal_seq_idx ON drafts (principal_id, seq);
CREATE INDEX drafts_kept_idx ON drafts (principal_id) WHERE NOT deleted;
CREATE INDEX read_states_seq_idx ON read_states (seq);
CREATE INDEX read_states_principal_seq_idx ON read_states (principal_id, seq);
