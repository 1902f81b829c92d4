-- +goose Up

-- The folder or bucket in which the instance last had its mark, or '' if it never had one.
-- It tells a disk that is not mounted from a store that is new.
ALTER TABLE file_store_owner ADD COLUMN marked_store text NOT NULL DEFAULT '';
