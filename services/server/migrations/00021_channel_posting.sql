-- +goose Up

ALTER TABLE channels ADD COLUMN posting text NOT NULL DEFAULT 'writers' CHECK (posting IN ('writers', 'managers'));
