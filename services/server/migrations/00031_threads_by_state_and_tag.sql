-- +goose Up

-- A send changes none of these columns, unless it reopens the thread.
CREATE INDEX threads_state_idx ON threads (channel_id, state, id) WHERE kind = 'thread';

-- A copy of threads.tag_ids that gives the posts of a tag in order, which no index on an array can.
-- The tag has no foreign key, because it is deleted before it is taken off its posts.
CREATE TABLE thread_tags (
    thread_id uuid NOT NULL REFERENCES threads,
    tag_id    uuid NOT NULL,
    PRIMARY KEY (thread_id, tag_id)
);
INSERT INTO thread_tags (thread_id, tag_id) SELECT DISTINCT id, unnest(tag_ids) FROM threads;
CREATE INDEX thread_tags_tag_idx ON thread_tags (tag_id, thread_id);
