-- +goose Up

-- The imported messages that have left, which a later import must not bring back.
CREATE TABLE removed_imports (
    key       uuid PRIMARY KEY,
    -- The thread that was under the message, where later replies to it belong for as long as that exists.
    thread_id uuid
);
