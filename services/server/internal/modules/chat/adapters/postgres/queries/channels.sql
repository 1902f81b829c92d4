-- name: Channel :one
-- visibility: read by id to decide on it, or after the decision.
SELECT * FROM channels WHERE id = $1;

-- name: SpaceChannels :many
-- visibility: the input of the decision which channels are visible.
SELECT sqlc.embed(channels), sqlc.embed(spaces) FROM channels JOIN spaces ON spaces.id = channels.space_id ORDER BY channels.id;

-- name: DMsOf :many
-- visibility: only the conversations of one member.
SELECT * FROM channels WHERE member_ids @> ARRAY[sqlc.arg(principal_id)::uuid] ORDER BY id;

-- name: DMBetween :one
-- visibility: the caller is one of the members.
SELECT * FROM channels WHERE member_ids = $1;

-- name: ChannelNameTaken :one
SELECT EXISTS (
    SELECT FROM channels
    WHERE space_id = @space_id AND name_key = @name_key AND id <> @id AND id = ANY(sqlc.arg(visible_channel_ids)::uuid[]));

-- name: CreateChannel :one
-- Only a direct conversation is created with an operator. It needs no mention, and answers where it is asked.
INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, member_ids, main_thread_id, has_guests, created_at, posting, auto_join, allow_handoffs,
    operator_agent_id, archived, require_mention, auto_thread)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $15::uuid IS NULL, $15::uuid IS NULL) RETURNING *;

-- name: UpdateChannel :one
UPDATE channels SET name = $2, name_key = $3, private = $4, read_only = $5, archived = $6, topic = $7, prompt = $8,
    operator_agent_id = $9, require_mention = $10, thread_require_mention = $11, auto_thread = $12, posting = $13,
    auto_join = $14, allow_handoffs = $15, retention_days = $16, version = version + 1
WHERE id = $1 RETURNING *;

-- name: Tags :many
-- visibility: of one channel, after channel.read.
SELECT * FROM forum_tags WHERE channel_id = @channel_id AND (sqlc.arg(cursor)::uuid IS NULL OR id > @cursor)
ORDER BY id LIMIT sqlc.arg('fetch')::bigint;

-- name: LockTags :many
-- visibility: of one channel, for a write that was allowed there.
SELECT id FROM forum_tags WHERE channel_id = @channel_id AND id = ANY(sqlc.arg(ids)::uuid[]) FOR KEY SHARE;

-- name: CreateTag :one
INSERT INTO forum_tags (id, channel_id, name, name_key) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: RenameTag :one
UPDATE forum_tags SET name = $3, name_key = $4 WHERE id = $1 AND channel_id = $2 RETURNING *;

-- name: DeleteTag :one
DELETE FROM forum_tags WHERE id = $1 AND channel_id = $2 RETURNING *;
