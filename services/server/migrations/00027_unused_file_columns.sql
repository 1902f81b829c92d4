-- +goose Up

-- Nothing has ever read these. File names are found through search_documents, and every upload passes through the
-- server. The index files_search goes with its column.
ALTER TABLE files DROP COLUMN search_vector;
ALTER TABLE file_upload_sessions DROP COLUMN mode;
