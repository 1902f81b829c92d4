-- +goose Up

-- Set, in ascending order, for one event that each of these principals gets as their own.
ALTER TABLE event_log ADD COLUMN recipient_ids uuid[];
