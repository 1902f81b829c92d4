-- +goose Up

-- An attached file now moves with its thread, so that one column says in which channel a file is.
UPDATE files SET scope_channel_id = a.channel_id
FROM message_attachments a WHERE a.file_id = files.id AND a.channel_id <> files.scope_channel_id;

CREATE INDEX files_by_channel ON files (scope_channel_id, id) WHERE deleted_at IS NULL;
CREATE INDEX files_by_channel_and_size ON files (scope_channel_id, size_bytes, id) WHERE deleted_at IS NULL;
CREATE INDEX files_by_status ON files (scan_status, id) WHERE deleted_at IS NULL;

-- The three characters from each place of a name. The last two trigrams are shorter.
CREATE FUNCTION file_name_trigrams(name text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
    SELECT array_to_tsvector(ARRAY(SELECT substr(name, place, 3) FROM generate_series(1, length(name)) place))
$$;

-- Matches the trigrams of every name that contains part. A part of one or two characters is the start of a trigram.
CREATE FUNCTION file_name_query(part text) RETURNS tsquery LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(
        '''' || replace(replace(substr(part, place, 3), E'\\', E'\\\\'), '''', '''''') || ''''
            || CASE WHEN length(part) < 3 THEN ':*' ELSE '' END,
        ' & ')::tsquery
    FROM generate_series(1, greatest(length(part) - 2, 1)) place
$$;

-- Without a pending list, which every lookup would have to read. Statistics would keep parts of deleted names.
CREATE INDEX files_by_name ON files USING gin (file_name_trigrams(name_key)) WITH (fastupdate = off);
ALTER INDEX files_by_name ALTER 1 SET STATISTICS 0;

-- The sums of these rows are the number and the size of the stored files. Each change appends its
-- difference, so that writers share no lock, and the cleanup folds the rows into one.
CREATE TABLE file_totals (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    file_count bigint NOT NULL,
    used_bytes bigint NOT NULL
);
INSERT INTO file_totals (file_count, used_bytes)
SELECT count(*), sum(size_bytes) FROM files
WHERE deleted_at IS NULL AND upload_state <> 'failed' AND scan_status <> 'infected' HAVING count(*) > 0;
