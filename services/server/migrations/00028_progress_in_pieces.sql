-- +goose Up

-- The text and the steps of a run leave its row, so that a report writes only what it adds.
ALTER TABLE runs RENAME COLUMN reply_text_bytes TO text_reported_bytes;
ALTER TABLE runs
    -- Rises with each change that watchers are told of.
    ADD COLUMN progress_seq bigint NOT NULL DEFAULT 0,
    -- How much of the reported text is in run_text. The rest exceeded the limit.
    ADD COLUMN text_kept_bytes bigint NOT NULL DEFAULT 0,
    -- How many of the oldest steps were dropped, which is also the position of the first one that is kept.
    ADD COLUMN dropped_steps bigint NOT NULL DEFAULT 0;

-- The streamed text: one piece for each report while the run is active, and one in all after its end.
CREATE TABLE run_text (
    run_id       uuid NOT NULL REFERENCES runs,
    progress_seq bigint NOT NULL,
    piece        text NOT NULL,
    PRIMARY KEY (run_id, progress_seq)
);

CREATE TABLE run_steps (
    run_id       uuid NOT NULL REFERENCES runs,
    position     bigint NOT NULL,
    -- The report that last changed it.
    progress_seq bigint NOT NULL,
    -- A copy of the id in step, so that finding a step does not read its detail.
    step_id      text NOT NULL,
    step         jsonb NOT NULL,
    PRIMARY KEY (run_id, position)
);

INSERT INTO run_text (run_id, progress_seq, piece) SELECT id, 1, reply_text FROM runs WHERE reply_text <> '';

INSERT INTO run_steps (run_id, position, progress_seq, step_id, step)
SELECT runs.id, element.number - 1, 1, element.step ->> 'id', element.step
FROM runs, jsonb_array_elements(nullif(runs.steps, 'null')) WITH ORDINALITY AS element (step, number);

UPDATE runs SET progress_seq = 1, text_kept_bytes = octet_length(reply_text)
WHERE reply_text <> '' OR steps <> '[]' OR status_line <> '';

ALTER TABLE runs DROP COLUMN reply_text, DROP COLUMN steps;
