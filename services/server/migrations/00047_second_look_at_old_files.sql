-- +goose Up

-- The file was checked by a release that told types less well and did not mark locations.
ALTER TABLE files ADD COLUMN second_look_due boolean NOT NULL DEFAULT false;

-- An image that was cleaned and decoded needs none. A file in quarantine gets its own when it is released.
UPDATE files SET second_look_due = true,
    text_due_at = CASE WHEN scan_status <> 'error' THEN coalesce(text_due_at, created_at) END
WHERE purpose = 'attachment' AND scan_status IN ('clean', 'skipped', 'error') AND deleted_at IS NULL
    AND NOT (metadata_removed AND width IS NOT NULL);
