-- +goose Up

ALTER TABLE principals ADD COLUMN erased boolean NOT NULL DEFAULT false;

CREATE TABLE erasures (
    person_id uuid PRIMARY KEY REFERENCES principals,
    with_messages boolean NOT NULL,
    requested_by uuid NOT NULL REFERENCES principals,
    requested_at timestamptz NOT NULL,
    -- The sweep that is under way, and how far it has come.
    sweep text NOT NULL DEFAULT '',
    position text NOT NULL DEFAULT '',
    sweeps_done bigint NOT NULL DEFAULT 0,
    sweeps bigint NOT NULL DEFAULT 0,
    deleted_messages bigint NOT NULL DEFAULT 0,
    finished_at timestamptz
);

-- Who has changed the title of a thread. A given title without a row here is that of the thread's creator.
CREATE TABLE thread_titlers (
    thread_id uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    principal_id uuid NOT NULL REFERENCES principals,
    latest boolean NOT NULL,
    PRIMARY KEY (thread_id, principal_id)
);
