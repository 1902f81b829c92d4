-- +goose Up

-- A thread without a last agent is taken to have no run, so main threads record theirs too.
UPDATE threads SET last_agent_id = (SELECT agent_id FROM runs WHERE thread_id = threads.id ORDER BY id DESC LIMIT 1)
WHERE kind = 'main' AND EXISTS (SELECT FROM runs WHERE thread_id = threads.id);
