-- +goose Up

ALTER TABLE runs
    ADD COLUMN cause text NOT NULL DEFAULT 'message' CHECK (cause IN ('message', 'hook', 'schedule', 'handoff')),
    -- Both are set only for a run that another run has started: that run, and the first of their chain.
    ADD COLUMN parent_run_id uuid REFERENCES runs,
    ADD COLUMN root_run_id uuid REFERENCES runs,
    -- What the agent said about the end. It is content, so it stays out of the log and can be erased.
    ADD COLUMN detail text NOT NULL DEFAULT '';

-- The starter of a run, and everyone else whose words have reached it. Its token holds only rights that they all have.
CREATE TABLE run_people (
    run_id    uuid NOT NULL REFERENCES runs,
    person_id uuid NOT NULL REFERENCES principals,
    PRIMARY KEY (run_id, person_id)
);

INSERT INTO run_people (run_id, person_id)
SELECT id, triggered_by FROM runs
UNION
SELECT run_id, author_id FROM run_followups
UNION
-- Those who answered a card with text. A run's cards lie in its thread.
SELECT runs.id, (card.components -> 0 -> 'answer' ->> 'answered_by')::uuid
FROM runs JOIN messages card ON card.thread_id = runs.thread_id AND card.kind = 'card'
WHERE runs.input_message_id IS NOT NULL AND card.components -> 0 ->> 'run_id' = runs.id::text
    AND card.components -> 0 -> 'answer' ->> 'text' <> ''
UNION
-- Who asked for a retry is known only from the first event of the new run.
SELECT runs.id, event_log.actor_id
FROM runs JOIN event_log ON event_log.resource_id = runs.id
WHERE runs.retry_of IS NOT NULL AND event_log.type = 'run.state_changed' AND event_log.resource_version = 1
    AND event_log.actor_id IS NOT NULL;

-- The words of an agent move from state_reason to detail, and a code takes their place.
UPDATE runs SET
    detail = CASE WHEN state_reason = 'cancelled_by_user' AND cancel_requested_at IS NOT NULL THEN ''
        ELSE coalesce(state_reason, '') END,
    state_reason = CASE
        WHEN state = 'failed' THEN 'agent_failed'
        WHEN state = 'cancelled' AND cancel_requested_at IS NOT NULL THEN 'cancelled_by_user'
        WHEN state = 'cancelled' THEN 'agent_cancelled' END
WHERE finished_by_agent;

-- Where a message of the run is deleted already, the words go now, also from the answers that are kept for replay.
WITH erased AS (
    UPDATE runs SET detail = ''
    WHERE detail <> '' AND EXISTS (
        SELECT FROM messages
        WHERE messages.id IN (runs.triggering_message_id, runs.anchor_message_id, runs.reply_message_id)
            AND messages.deleted_at IS NOT NULL)
    RETURNING runs.id
)
UPDATE idempotency_keys SET body = NULL, quoted_ids = NULL, redacted = true
WHERE quoted_ids && (SELECT array_agg(erased.id) FROM erased);

-- The log gets the cause of each run, and the code in place of the words.
UPDATE event_log SET payload = jsonb_build_object('run',
    ((event_log.payload::jsonb -> 'run') - 'state_reason') || jsonb_strip_nulls(jsonb_build_object(
        'cause', runs.cause,
        'state_reason', CASE WHEN event_log.payload -> 'run' ->> 'finished_at' IS NOT NULL THEN runs.state_reason END)))::json
FROM runs
WHERE event_log.resource_id = runs.id AND event_log.type = 'run.state_changed' AND event_log.payload -> 'run' IS NOT NULL;
