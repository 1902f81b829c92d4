package files_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/test/harness"
)

// describe lists the columns, constraints and indexes of a table as PostgreSQL prints them.
func describe(s *harness.Server, table string) []string {
	return harness.Scalar[[]string](s, `SELECT array_agg(line) FROM (
		SELECT concat_ws(' ', attname, format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN 'NOT NULL' END,
			CASE WHEN attgenerated = 's' THEN 'STORED' ELSE '= ' || pg_get_expr(adbin, adrelid) END) AS line
		FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = $1::text::regclass AND attnum > 0
		UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype <> 'n'
		UNION ALL SELECT substring(pg_get_indexdef(indexrelid) FROM 'USING (.*)') FROM pg_index
		WHERE indrelid = $1::text::regclass AND NOT indisunique) lines`, table)
}

func TestMigrationFilesTables(t *testing.T) {
	w := newWorld(t)
	require.Subset(t, describe(w.Server, "files"), []string{
		"sha256 bytea NOT NULL", "size_bytes bigint NOT NULL", "declared_mime_type text", "original_name text NOT NULL",
		"purpose text NOT NULL = 'attachment'::text",
		"upload_state text NOT NULL = 'pending'::text",
		"scan_status text NOT NULL = 'pending'::text",
		"transcript_status text NOT NULL = 'none'::text", "transcript_text text", "transcript_source text",
		"PRIMARY KEY (id)", "UNIQUE (object_key)",
		"FOREIGN KEY (uploaded_by) REFERENCES principals(id) ON DELETE RESTRICT",
		"FOREIGN KEY (scope_channel_id) REFERENCES channels(id) ON DELETE RESTRICT",
		"btree (uploaded_by, created_at DESC)", "btree (scan_status) WHERE (scan_status = 'pending'::text)",
		"btree (upload_state, created_at) WHERE (upload_state = 'pending'::text)",
	})
	require.Subset(t, describe(w.Server, "file_upload_sessions"), []string{
		"state text NOT NULL = 'open'::text",
		"storage_upload_id text",
		"PRIMARY KEY (file_id)",
		"FOREIGN KEY (file_id) REFERENCES files(id) ON DELETE CASCADE",
		"btree (expires_at) WHERE (state = 'open'::text)",
	})
	require.Subset(t, describe(w.Server, "file_upload_parts"), []string{
		"etag text",
		"PRIMARY KEY (file_id, part_number)",
		"FOREIGN KEY (file_id) REFERENCES file_upload_sessions(file_id) ON DELETE CASCADE",
	})
	require.Contains(t, describe(w.Server, "principals"),
		"FOREIGN KEY (avatar_file_id) REFERENCES files(id) ON DELETE SET NULL")
	require.Equal(t, 1, w.Count("pg_constraint WHERE conname = 'principals_avatar_file_id_fkey' AND convalidated"))

	w.Alex.Announce(w.Allgemein, "a.txt", content)
	for _, change := range []string{
		"files SET purpose = 'avatar'", "files SET scope_channel_id = NULL", "files SET upload_state = 'other'",
		"files SET upload_state = 'complete'",
		"files SET scan_status = 'clean'",
		"files SET upload_state = 'complete', scan_status = 'other'",
		"files SET transcript_status = 'other'",
		"files SET transcript_source = 'other'",
		"files SET deleted_at = now()",
		"file_upload_sessions SET state = 'other'",
	} {
		_, err := w.Pool.Exec(t.Context(), "UPDATE "+change)
		require.ErrorContains(t, err, "violates check constraint", change)
	}
}

func TestMigrationMessageAttachments(t *testing.T) {
	t.Parallel()
	require.ElementsMatch(t, []string{
		"message_id uuid NOT NULL",
		"file_id uuid NOT NULL",
		"position smallint NOT NULL",
		"thread_id uuid NOT NULL",
		"channel_id uuid NOT NULL",
		`PRIMARY KEY (message_id, "position")`, "UNIQUE (file_id)", "btree (thread_id)",
		"FOREIGN KEY (message_id) REFERENCES messages(id) ON DELETE CASCADE",
		"FOREIGN KEY (file_id) REFERENCES files(id) ON DELETE RESTRICT",
	}, describe(harness.NewServer(t), "message_attachments"))
}
