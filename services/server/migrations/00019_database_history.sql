-- +goose Up

-- The server on which the log was last used, so that a failover or a snapshot
-- that goes back in time is noticed. Empty until a process first connects.
ALTER TABLE event_counter
    ADD COLUMN timeline       text NOT NULL DEFAULT '',
    ADD COLUMN server_started text NOT NULL DEFAULT '',
    -- Where the log ended when that server took over.
    ADD COLUMN resumed_seq    bigint NOT NULL DEFAULT 0,
    -- A process has found that events beyond it were lost, and has dealt with that.
    ADD COLUMN loss_handled   boolean NOT NULL DEFAULT false;
