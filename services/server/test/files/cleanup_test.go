package files_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func TestDeletingAMessageDeletesItsFiles(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		photo := checked(w, "Zanzibar.jpg", picturetest.JPEG(t, 8, 8, 1))
		waiting := w.Alex.With("Idempotency-Key", "k").Upload(w.Allgemein, "Zanzibar.txt", content)
		message := w.Alex.Say(w.Main, "", photo.ID, waiting.ID)
		fetch(w.Sam, photo.Thumbnails[0]).OK()
		require.Contains(t, w.Dump(), "Zanzibar")

		w.Alex.Delete("/messages/%s", message.ID).OK()
		require.NotContains(t, strings.ToLower(w.Dump()), "zanzibar")
		require.Empty(t, readers(t, w, photo.ID))
		w.RunJobs()
		require.Empty(t, w.Stored())
		require.NotContains(t, strings.ToLower(w.Dump()), "zanzibar")
	})
}

func TestDeleteFileForgetsItsName(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) { f.UploadMaxOpenSessions = 1 }))
	keyed := w.Alex.With("Idempotency-Key", "k")
	done := keyed.Upload(w.Allgemein, "Zanzibar.txt", content)
	w.RunJobs()
	open := w.Alex.Announce(w.Allgemein, "Zanzibar.csv", content)
	w.Alex.PutParts(open, content)

	for _, id := range []ids.ID{done.ID, open.FileID} {
		w.Alex.Delete("/files/%s", id).Is(http.StatusNoContent)
		w.Alex.Get("/uploads/%s", id).Missing()
	}
	require.NotContains(t, strings.ToLower(w.Dump()), "zanzibar")
	require.True(t, fileEvents(w.Alex)[0].Redacted)
	keyed.TryUpload(w.Allgemein, "Zanzibar.txt", content).Refused(http.StatusGone, "gone")
	w.RunJobs()
	require.Empty(t, w.Stored())
	w.Alex.Announce(w.Allgemein, "there is room again", content)
}

func TestCleanup(t *testing.T) {
	w := newWorld(t)
	attached, drafted, forgotten := checked(
		w,
		"attached",
		content,
	), checked(
		w,
		"drafted",
		content,
	), checked(
		w,
		"forgotten",
		content,
	)
	w.Alex.Say(w.Main, "", attached.ID)
	w.Alex.Put(harness.Object{"content_md": "", "file_ids": []ids.ID{drafted.ID}}, "/threads/%s/draft", w.Main).OK()
	unfinished, spoiled := w.Alex.Announce(
		w.Allgemein,
		"unfinished",
		content,
	), w.Alex.Announce(
		w.Allgemein,
		"spoiled",
		content,
	)
	w.Alex.PutParts(unfinished, content)
	w.Alex.PutParts(spoiled, []byte("9876543210"))
	w.Alex.Complete(spoiled.FileID).OK()
	w.Alex.Say(w.Main, "", spoiled.FileID)

	w.CleanFiles(w.Config.File.UnattachedTTL - time.Second)
	require.Len(t, w.Stored(), 6)
	w.CleanFiles(time.Second)
	w.Alex.Get("/files/%s", forgotten.ID).Missing()
	require.Equal(t, "failed pending expired", state(w.Alex.File(unfinished.FileID)))
	require.ElementsMatch(t, []string{domain.OriginalKey(attached.ID), domain.OriginalKey(drafted.ID)}, w.Stored())

	w.Alex.Delete("/threads/%s/draft", w.Main).OK()
	w.CleanFiles(w.Config.File.FailedRowTTL)
	w.Alex.Get("/files/%s", unfinished.FileID).Missing()
	require.Equal(t, []string{domain.OriginalKey(attached.ID)}, w.Stored())

	w.CleanFiles(w.Config.File.DeletedRowTTL)
	require.Equal(t, 2, w.Count("files"))
	require.Equal(t,
		"failed pending checksum_mismatch", state(w.Sam.File(spoiled.FileID)), "its message still shows it")
	require.Equal(t, content, w.Sam.Download(attached.ID).OK().Body)
}

func TestCleanupTakesMoreThanOneBatch(t *testing.T) {
	w := newWorld(t)
	w.Exec(`WITH made AS (
			INSERT INTO files (id, object_key, sha256, size_bytes, original_name, name_key, uploaded_by, purpose, created_at, deleted_at)
			SELECT gen_random_uuid(), n, '', 1, '', '', $1, 'avatar', $2, $2 FROM generate_series(1, 201) n RETURNING id)
		INSERT INTO file_upload_sessions (file_id, state, declared_size_bytes, declared_sha256, part_size_bytes, part_count, created_at, expires_at)
		SELECT id, 'aborted', 1, '', 1, 1, $2, $2 FROM made`, w.Alex.ID, w.Time.Now())
	w.CleanFiles(w.Config.File.DeletedRowTTL)
	require.Zero(t, w.Count("files"))
}

func TestNothingLeavesTheStoreDuringABackup(t *testing.T) {
	w := newWorld(t)
	deleted, aborted := checked(w, "deleted", content), w.Alex.Announce(w.Allgemein, "aborted", content)
	w.Alex.PutParts(aborted, content)
	endBackup := w.Hold("SELECT pg_advisory_xact_lock(7089064226119771243)")

	w.Alex.Delete("/files/%s", deleted.ID).OK()
	w.Alex.Delete("/uploads/%s", aborted.FileID).OK()
	w.CleanFiles(w.Config.File.DeletedRowTTL)
	require.Len(t, w.Stored(), 4)
	require.Equal(t, 2, w.Count("files"))
	require.NotContains(t, w.Log(), "WARN")

	endBackup()
	w.CleanFiles(0)
	require.Empty(t, w.Stored())
	require.Equal(t, 1, w.Count("files"))
}
