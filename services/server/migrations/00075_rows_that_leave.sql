-- +goose Up

-- Runs, threads and messages can now leave. The id of a run that has left stays where it is named, and is then not
-- found. So every anchor still has a run_id, and the rest of a chain still has its root.
ALTER TABLE messages DROP CONSTRAINT messages_run_id_fkey;
ALTER TABLE runs
    DROP CONSTRAINT runs_retry_of_fkey,
    DROP CONSTRAINT runs_parent_run_id_fkey,
    DROP CONSTRAINT runs_root_run_id_fkey;

-- A topic is written under the lock of its hook, which comes before the locks of threads. So whoever removes a thread
-- cannot keep a topic from being written, and a delivery checks what its topic names.
ALTER TABLE hook_topics
    DROP CONSTRAINT hook_topics_first_message_id_fkey,
    DROP CONSTRAINT hook_topics_thread_id_fkey,
    DROP CONSTRAINT hook_topics_run_id_fkey;
CREATE INDEX hook_topics_first_message_idx ON hook_topics (first_message_id) WHERE first_message_id IS NOT NULL;

-- Without these, the check of a foreign key would read a whole table for each row that leaves.
CREATE INDEX runs_trigger_thread_idx ON runs (trigger_thread_id);
CREATE INDEX runs_input_idx ON runs (input_message_id) WHERE input_message_id IS NOT NULL;
CREATE INDEX run_followups_message_idx ON run_followups (message_id);
CREATE INDEX channels_main_thread_idx ON channels (main_thread_id) WHERE main_thread_id IS NOT NULL;

CREATE INDEX drafts_thread_idx ON drafts (thread_id);
-- One index finds both the followers of a thread and all its readers, so that a report of reading costs little more.
CREATE INDEX read_states_thread_idx ON read_states (thread_id, following);
DROP INDEX read_states_followers_idx;

-- What budgets and reports of usage need of a run that has left. It names no message, no thread and no run.
CREATE TABLE removed_runs (
    agent_id     uuid NOT NULL,
    triggered_by uuid NOT NULL,
    channel_id   uuid NOT NULL,
    cause        text NOT NULL,
    -- Only the numbers.
    usage        jsonb,
    queued_at    timestamptz NOT NULL,
    finished_at  timestamptz NOT NULL,
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid()
);
CREATE INDEX removed_runs_spent_idx ON removed_runs (agent_id, finished_at);
CREATE INDEX removed_runs_queued_idx ON removed_runs (queued_at);
