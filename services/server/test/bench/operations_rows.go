package main

// seedStatements add all that is not a message, in numbers that follow those of the people, channels and messages.
// What a filter finds rarely is in the oldest rows, so that a query without a fitting index has to read all others.
var seedStatements = []string{
	// The id of the nth thing of a kind. These ids sort by n, and before all that the server makes.
	`CREATE FUNCTION pg_temp.id(kind text, n bigint) RETURNS uuid LANGUAGE sql IMMUTABLE
	RETURN ('00000001' || left(md5(kind), 4) || '70008000' || lpad(to_hex(n), 12, '0'))::uuid`,
	`CREATE TEMP TABLE person AS
	SELECT id, substr(handle, 4)::int AS n FROM principals WHERE handle LIKE 'sam%'`,
	`CREATE TEMP TABLE room AS SELECT id, main_thread_id, row_number() OVER (ORDER BY id) - 1 AS n FROM channels`,
	`CREATE TEMP TABLE message AS
	SELECT id, thread_id, channel_id, author_principal_id AS author_id, has_attachments, created_at,
		row_number() OVER (ORDER BY id) - 1 AS n
	FROM messages`,

	// Agents, apps, groups, tokens and logins. Half of the people are in group 0.
	`INSERT INTO principals (id, kind, handle, display_name, created_at)
	SELECT pg_temp.id(kind, n), kind, kind || n, initcap(kind), now()
	FROM generate_series(0, {people} / 5) n, unnest('{agent,app}'::text[]) kind`,
	`INSERT INTO agents (principal_id, operator_config) SELECT id, '{}' FROM principals WHERE kind = 'agent'`,
	`INSERT INTO groups (id, name, name_key, created_at)
	SELECT pg_temp.id('group', n), 'Group ' || n, 'group ' || n, now() FROM generate_series(0, {people} / 5 + 1) n`,
	`INSERT INTO group_members (group_id, principal_id)
	SELECT pg_temp.id('group', n / 5 + 1), id FROM person
	UNION SELECT pg_temp.id('group', 0), id FROM person WHERE n % 2 = 0`,
	`INSERT INTO tokens (id, principal_id, name, secret_sha256, scopes, created_by, created_at)
	SELECT pg_temp.id('token', n * 5 + i), id, 'script', sha256(uuid_send(gen_random_uuid())), '{}', id, now()
	FROM person, generate_series(0, 4) i`,
	`INSERT INTO logins (id, secret_sha256, principal_id, created_at, expires_at)
	SELECT pg_temp.id('login', n), sha256(uuid_send(gen_random_uuid())), id, now(), now() + interval '9 days' FROM person`,

	// Each person, group and agent has a grant on five channels.
	`INSERT INTO grants (
		id, subject_kind, subject_id, target_kind, target_id, level, capabilities, reason, created_by, created_at)
	SELECT pg_temp.id('grant', row_number() OVER ()), subject.kind, subject.id, 'channel', room.id, 'write', '{}', '',
		'{principal_id}', now()
	FROM (
		SELECT *, row_number() OVER (ORDER BY id) AS n FROM (
			SELECT kind, id FROM principals WHERE kind <> 'app' UNION SELECT 'group', id FROM groups WHERE NOT built_in
		) subjects
	) subject
	CROSS JOIN generate_series(0, 4) i JOIN room ON room.n = (subject.n * 5 + i) % {channels}`,
	`INSERT INTO audit_log (id, occurred_at, action, actor_id, target_kind, target_id, details)
	SELECT pg_temp.id('audit', n), created_at, CASE WHEN n < 50 THEN 'file.release' ELSE 'grant.created' END,
		author_id, 'file', id, '{}'
	FROM message WHERE n % 10 = 0`,

	// Spaces, and a direct conversation for each person: a fifth with Sam, the others with a neighbour.
	`INSERT INTO spaces (id, name, name_key, created_at)
	SELECT pg_temp.id('space', n), 'Space ' || n, 'space ' || n, now() FROM generate_series(1, {channels} / 2) n`,
	`WITH added AS (
		INSERT INTO channels (id, name, name_key, kind, member_ids, private, topic, main_thread_id, created_at)
		SELECT pg_temp.id('dm', b.n), '', '', 'dm', ARRAY[least(a.id, b.id), greatest(a.id, b.id)], true, '',
			pg_temp.id('dm thread', b.n), now()
		FROM person b JOIN person a ON a.n = CASE WHEN b.n % 5 = 1 THEN 0 ELSE b.n - 1 END
		RETURNING *)
	INSERT INTO threads (id, channel_id, kind, title, title_source, tag_ids, created_by, created_at)
	SELECT main_thread_id, id, 'main', '', 'user', '{}', member_ids[1], now() FROM added`,

	// A forum with a post for every 20 messages. The first five are closed and have tag 0.
	`INSERT INTO channels (id, space_id, name, name_key, kind, private, topic, created_at)
	VALUES (pg_temp.id('forum', 0), '{space_id}', 'Forum', 'forum', 'forum', false, '', now())`,
	`INSERT INTO forum_tags (id, channel_id, name, name_key)
	SELECT pg_temp.id('tag', n), pg_temp.id('forum', 0), 'Tag ' || n, 'tag ' || n
	FROM generate_series(0, {channels} / 2 + 5) n`,
	`INSERT INTO threads (id, channel_id, kind, state, title, title_source, tag_ids, created_by, created_at)
	SELECT pg_temp.id('post', n), pg_temp.id('forum', 0), 'thread', CASE WHEN n < 100 THEN 'closed' ELSE 'open' END,
		'Post ' || n, 'user',
		CASE WHEN n < 100 THEN ARRAY[pg_temp.id('tag', 0)] END || ARRAY[pg_temp.id('tag', n / 20 % 5 + 1)],
		author_id, created_at
	FROM message WHERE n % 20 = 0`,
	`INSERT INTO thread_tags (thread_id, tag_id) SELECT id, unnest(tag_ids) FROM threads`,

	// Reactions, revisions and drafts. Sam has a draft in every other channel.
	`INSERT INTO reactions (message_id, emoji, principal_id, created_at)
	SELECT id, '🎉', author_id, created_at FROM message WHERE n % 5 = 2`,
	`INSERT INTO message_revisions (id, message_id, content_md, created_at, replaced_at)
	SELECT pg_temp.id('revision', n), id, 'Before', created_at, created_at FROM message WHERE n % 50 = 7`,
	`INSERT INTO drafts (principal_id, thread_id, content_md, file_ids, updated_at)
	SELECT person.id, room.main_thread_id, 'Not yet', '{}', now()
	FROM person JOIN room ON room.n = person.n % {channels} OR person.n = 0 AND room.n % 2 = 0`,

	// Ten files for each message that has some. The first five are in quarantine and have the rare word in their name.
	// No object has their keys, which lie outside the folder that the server compares with its rows.
	`CREATE TEMP TABLE attachment AS
	SELECT message.*, position, pg_temp.id('file', n * 10 + position) AS file_id, n = 0 AND position <= 5 AS rare,
		(ARRAY['report', 'photo', 'minutes', 'screenshot'])[position % 4 + 1] || ' ' || n || '-' || position || '.bin' AS name
	FROM message, generate_series(1, 10) position WHERE has_attachments`,
	`INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, scope_channel_id,
		upload_state, scan_status, failure_reason, created_at)
	SELECT file_id, 'seeded/' || file_id, sha256(uuid_send(file_id)), (n * 10 + position) * 7919 % 1000003, name_key, name_key,
		author_id, channel_id, 'complete', CASE WHEN rare THEN 'error' ELSE 'clean' END,
		CASE WHEN rare THEN 'encrypted' END, created_at
	FROM attachment, concat(CASE WHEN rare THEN '` + rareWord + ` ' END, name) name_key ORDER BY file_id`,
	`INSERT INTO file_upload_sessions (
		file_id, state, declared_size_bytes, declared_sha256, part_size_bytes, part_count, created_at, expires_at)
	SELECT id, 'completed', size_bytes, sha256, size_bytes, 1, created_at, created_at
	FROM files WHERE object_key LIKE 'seeded/%'`,
	`INSERT INTO message_attachments (message_id, file_id, position, thread_id, channel_id)
	SELECT id, file_id, position, thread_id, channel_id FROM attachment`,
	`INSERT INTO file_totals (file_count, used_bytes)
	SELECT count(*), sum(size_bytes) FROM files WHERE object_key LIKE 'seeded/%'`,

	// A run for every 25 messages. The oldest were cancelled, and only they are of agent 0.
	`INSERT INTO runs (id, thread_id, channel_id, agent_id, triggered_by, triggering_message_id, trigger_thread_id,
		anchor_message_id, state, deadline, queued_at, finished_at)
	SELECT pg_temp.id('run', n), thread_id, channel_id,
		pg_temp.id('agent', CASE WHEN n < 100 THEN 0 ELSE least(n / 25 % 3 + 1, {people} / 5) END), author_id, id,
		thread_id, id, CASE WHEN n < 100 THEN 'cancelled' ELSE 'completed' END, created_at, created_at, created_at
	FROM message WHERE n % 25 = 0 OR n < 100 AND n % 2 = 0`,
	`INSERT INTO run_people (run_id, person_id) SELECT id, triggered_by FROM runs`,
	`DROP TABLE person, room, message, attachment`,
}
