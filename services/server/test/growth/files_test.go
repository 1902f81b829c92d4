package growth_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	h "example.com/bothy/services/server/test/harness"
)

// attachAdded ends a WITH statement. It attaches the files in "added" to the message $5.
const attachAdded = `sessions AS (
		INSERT INTO file_upload_sessions (
			file_id, state, declared_size_bytes, declared_sha256, part_size_bytes, part_count, created_at, expires_at)
		SELECT id, 'completed', 1, '', 1, 1, now(), now() FROM added)
	INSERT INTO message_attachments (message_id, file_id, position, thread_id, channel_id)
	SELECT $5, added.id, object_key::int, main_thread_id, scope_channel_id
	FROM added JOIN channels ON channels.id = scope_channel_id`

func TestFileListsReadLittleOfManyFiles(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	secret := w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true})
	// The oldest 40 files are in quarantine, in two other channels than the rest. All are attached to one message.
	w.Exec(`WITH added AS (
			INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, scope_channel_id,
				upload_state, scan_status, created_at)
			SELECT `+idOf+`, n, '', n * 7919 % 1000, name, name, $1,
				CASE WHEN n > 40 THEN $2 WHEN n % 2 = 0 THEN $3 ELSE $4::uuid END,
				'complete', CASE WHEN n > 40 THEN 'clean' ELSE 'error' END, now()
			FROM generate_series(1, 10000) n, concat(CASE WHEN n > 40 THEN 'photo' ELSE 'old plan' END, n) name
			RETURNING *
		), `+attachAdded,
		w.Owner.ID, w.Allgemein.ID, w.Eskalation.ID, secret.ID, w.Owner.Say(w.Main, "Files").ID)
	w.Exec("ANALYZE")
	many := readerOfManyChannels(w)
	w.Grant(w.Robin, w.Eskalation, api.LevelRead)

	assert.Less(t, w.RowsRead("files", func() { w.Owner.Delete("/me/avatar").OK() }), 20,
		"changing the picture of someone with many files")

	old := "object_key::int <= 40"
	for _, c := range []struct {
		caller       *h.Client
		query, where string
	}{
		{many, "", "true"},
		{many, "q=oto", old + " IS FALSE"},
		{many, "q=d+pla", old},
		{many, "q=photo77", "name_key LIKE 'photo77%'"},
		{many, "q=nowhere", "false"},
		{many, "scan_status=error", old},
		{many, "channel_id=" + w.Eskalation.ID.String(), old},
		{w.Sam, "q=plan", "false"},
		{w.Robin, "", old},
	} {
		for sort, order := range map[string]string{"newest": "id DESC", "size": "size_bytes DESC, id DESC"} {
			path := "/files?sort=" + sort + "&" + c.query
			want := expected(w, "files WHERE scope_channel_id <> $1 AND "+c.where+" ORDER BY "+order, secret.ID)
			assert.Equal(t, want, pages(c.caller, path), path)
			assert.Less(t, rowsForAPage(c.caller, "files", path), 2500, path)
		}
	}
	assert.Less(t, w.RowsRead("files", func() { w.Owner.Get("/storage").OK() }), 100)
}

func TestFileListsOfAFewChannelsSkipTheFilesOfOthers(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	secret := w.AddChannel(api.ChannelCreate{Name: "Secret", Private: true})
	// Robin's two channels have many files, but all except one are older and smaller than those of the third.
	w.Exec(`WITH added AS (
			INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, scope_channel_id,
				upload_state, scan_status, created_at)
			SELECT `+idOf+`, n, '', n / 100 * 100 + n * 7 % 10, n, n, $1,
				CASE WHEN n BETWEEN 3000 AND 9999 THEN $2 WHEN n % 3 = 0 THEN $3 ELSE $4::uuid END, 'complete', 'clean', now()
			FROM generate_series(1, 10000) n
			RETURNING *
		), `+attachAdded,
		w.Owner.ID, secret.ID, w.Allgemein.ID, w.Eskalation.ID, w.Owner.Say(w.Main, "Files").ID)
	w.Exec("ANALYZE")
	w.Grant(w.Robin, w.Support, api.LevelRead)

	for sort, order := range map[string]string{"newest": "id DESC", "size": "size_bytes DESC, id DESC"} {
		path := "/files?sort=" + sort
		assert.Equal(
			t,
			expected(w, "files WHERE scope_channel_id <> $1 ORDER BY "+order, secret.ID),
			pages(w.Robin, path),
		)
		assert.Less(t, rowsForAPage(w.Robin, "files", path), 200, path)
	}
}

func TestEveryPartOfANameFindsItsFile(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	const name = `ü'a'' & !b|(c):* 海%_.x`
	file := w.Alex.Upload(w.Allgemein, name, []byte("x"))
	// No upload keeps a backslash, but a query can hold one.
	stored := []rune(file.OriginalName + `\'\\n`)
	w.Exec("UPDATE files SET name_key = $1", string(stored))
	w.Alex.Upload(w.Allgemein, "zzz", []byte("x"))
	for start := range stored {
		for end := start + 1; end <= min(start+5, len(stored)); end++ {
			part := string(stored[start:end])
			assert.Equal(t, []ids.ID{file.ID}, pages(w.Alex, "/files?q="+url.QueryEscape(part)), part)
		}
	}
	assert.Empty(t, pages(w.Alex, "/files?q=zzzz"), "having all its trigrams is not enough")
}

func TestFilesAreListedWhereTheirThreadIsNow(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	thread := w.Alex.OpenThread(w.Allgemein)
	file := w.Alex.Upload(w.Allgemein, "plan.txt", []byte("x"))
	w.Alex.Say(thread.ID, "", file.ID)
	w.Grant(w.Robin, w.Eskalation, api.LevelRead)
	assert.Equal(t, []ids.ID{file.ID}, pages(w.Sam, "/files?q=plan"))
	assert.Empty(t, pages(w.Robin, "/files?q=plan"))

	w.Move(thread.ID, w.Eskalation)
	w.RunJobs() // The check of the file ends after the move.
	assert.Empty(t, pages(w.Sam, "/files?q=plan"))
	assert.Equal(t, []ids.ID{file.ID}, pages(w.Robin, "/files?q=plan"))
}

func TestStorageTotalsFollowEveryChangeOfAFile(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	check := func(after string, files int64) {
		t.Helper()
		storage := h.Decode[api.Storage](w.Owner.Get("/storage"))
		assert.Equal(t, files, storage.FileCount, after)
		assert.Equal(t, h.Scalar[int64](w.Server, `SELECT coalesce(sum(size_bytes), 0)::bigint FROM files
			WHERE deleted_at IS NULL AND upload_state <> 'failed' AND scan_status <> 'infected'`), storage.UsedBytes, after)
	}
	check("nothing", 0)
	picture := picturetest.JPEG(t, 8, 8, 6)
	photo := w.Alex.Upload(w.Allgemein, "photo.jpg", picture)
	infected := w.Alex.Upload(w.Allgemein, "infected.txt", clamd.EICAR())
	locked := w.Alex.Upload(w.Allgemein, "locked.zip", clamd.EncryptedZip())
	loose := w.Alex.Upload(w.Allgemein, "loose.txt", []byte("abc"))
	aborted := w.Alex.Announce(w.Allgemein, "aborted.txt", []byte("abcd"))
	w.Alex.Announce(w.Allgemein, "expired.txt", []byte("abcde"))
	message := w.Alex.Say(w.Main, "", photo.ID, infected.ID, locked.ID)
	check("uploading", 6)
	w.RunJobs()
	assert.NotEqual(t, int64(len(picture)), w.Alex.File(photo.ID).SizeBytes, "its metadata is removed")
	check("the checks", 5)
	w.Owner.Post(nil, "/files/%s/release", locked.ID).OK()
	w.Alex.Delete("/uploads/%s", aborted.FileID).OK()
	w.Alex.Delete("/files/%s", loose.ID).OK()
	check("a release, an abort and a deletion", 3)
	w.CleanFiles(w.Config.File.UploadSessionTTL)
	check("the cleanup", 2)
	assert.Equal(t, 1, w.Count("file_totals"))
	w.Alex.Delete("/messages/%s", message.ID).OK()
	check("deleting the message", 0)
}
