-- +goose Up

-- Each gives one filter of a list its rows in order.
CREATE INDEX runs_agent_idx ON runs (agent_id, id);
CREATE INDEX runs_channel_idx ON runs (channel_id, id);
CREATE INDEX runs_state_idx ON runs (state, id);
CREATE INDEX tokens_creator_idx ON tokens (created_by, id) WHERE revoked_at IS NULL;
