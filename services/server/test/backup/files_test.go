package backup_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func TestFilesInEveryStateMoveBetweenStores(t *testing.T) {
	t.Parallel()
	const partBytes = 5 << 20 // The least that S3 takes.
	onDisk := func(*config.Config) {}
	ways := map[string][2]func(*config.Config){}
	for name, bucket := range s3test.Buckets(t) {
		ways["disk to "+name] = [2]func(*config.Config){onDisk, onS3(bucket)}
	}
	for name, bucket := range s3test.Buckets(t) {
		ways[name+" to disk"] = [2]func(*config.Config){onS3(bucket), onDisk}
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t, h.Configure(way[0]), h.Configure(func(cfg *config.Config) {
				cfg.File.UploadPartBytes = partBytes
			}))
			small, large := []byte("agenda"), bytes.Repeat([]byte("0123456789"), partBytes/10+100)
			photo := w.Alex.Upload(w.Allgemein, "photo.jpg", picturetest.JPEG(t, 900, 600, 6))
			locked := w.Alex.Upload(w.Allgemein, "locked.zip", clamd.EncryptedZip())
			malware := w.Alex.Upload(w.Allgemein, "eicar.com", clamd.EICAR())
			w.RunJobs()
			waiting := map[*api.File][]byte{
				new(w.Alex.Upload(w.Allgemein, "whole.txt", small)):            small,
				new(w.Alex.UploadInParts(w.Allgemein, "one part.txt", small)):  small,
				new(w.Alex.UploadInParts(w.Allgemein, "two parts.txt", large)): large,
			}
			open := w.Alex.Announce(w.Allgemein, "open.txt", small)
			w.Alex.PutParts(open, small)

			target := blank(t)
			way[1](&target)
			twin := restored(t, save(t, w.Server), target)
			alex := w.Alex.On(twin)
			assert.Equal(t, w.Alex.File(photo.ID), alex.File(photo.ID))
			for _, path := range []string{"/files/%s/content", "/files/%s/thumbnails/small"} {
				assert.Equal(t, w.Alex.Get(path, photo.ID).OK().Body, alex.Get(path, photo.ID).OK().Body)
			}
			alex.Download(malware.ID).Refused(http.StatusConflict, "file_blocked")
			alex.Download(locked.ID).Refused(http.StatusConflict, "file_blocked")
			assert.Contains(t, twin.Stored(), domain.OriginalKey(locked.ID), "an owner can still release it")
			assert.NotContains(t, twin.Stored(), domain.OriginalKey(malware.ID))

			alex.Complete(open.FileID).Refused(http.StatusConflict, "conflict", "upload_incomplete")
			alex.PutParts(open, small)
			alex.Complete(open.FileID).OK()
			for file := range waiting {
				alex.Download(file.ID).Refused(http.StatusConflict, "file_not_ready")
			}
			twin.SweepFiles(time.Hour)
			w.RunJobs()
			assert.Equal(t, small, alex.Download(open.FileID).OK().Body)
			for file, content := range waiting {
				assert.True(t, bytes.Equal(content, alex.Download(file.ID).OK().Body), file.OriginalName)
				assert.True(t, bytes.Equal(content, w.Alex.Download(file.ID).OK().Body), "the backup has spoilt %s",
					file.OriginalName)
			}
		})
	}
}

func TestDeletionWaitsForTheBackup(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	file := w.Alex.Upload(w.Allgemein, "minutes.txt", []byte("minutes"))
	message := w.Alex.Say(w.Main, "see the minutes", file.ID)
	w.RunJobs()
	image := picturetest.JPEG(t, 64, 64, 1)
	photo := w.Alex.UploadInParts(w.Allgemein, "photo.jpg", image) // Its check replaces what was uploaded.

	archive := saveWhile(t, w.Server, func() {
		w.Alex.Delete("/messages/%s", message.ID).OK()
		w.RunJobs()
		w.CleanFiles(w.Config.File.DeletedRowTTL / 2)
		w.Alex.Download(file.ID).Missing()
		assert.Contains(t, w.Stored(), domain.OriginalKey(file.ID))
	})
	cleaned := w.Alex.Download(photo.ID).OK().Body
	require.Eventually(t, func() bool {
		return w.Count(
			"pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
		) == 0
	}, time.Minute, time.Millisecond)
	w.CleanFiles(0)
	assert.NotContains(t, w.Stored(), domain.OriginalKey(file.ID))
	assert.NotContains(t, w.Stored(), domain.OriginalKey(photo.ID))
	assert.NotContains(t, w.Log(), "WARN")

	twin := restored(t, archive, blank(t))
	twin.SweepFiles(time.Hour)
	assert.Equal(t, "see the minutes", w.Sam.On(twin).Message(message.ID).ContentMd)
	assert.Equal(t, "minutes", string(w.Sam.On(twin).Download(file.ID).OK().Body))
	assert.Equal(t, cleaned, w.Alex.On(twin).Download(photo.ID).OK().Body)
}

func TestLostObjectsFailTheCommandButNotTheArchive(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	upload := func() api.File { return w.Alex.Upload(w.Allgemein, "a.txt", []byte("good")) }
	good, lost, changed := upload(), upload(), upload()
	w.RunJobs()
	lostEarly := upload()
	path := func(file api.File) string { return filepath.Join(w.Config.File.FS.Root, domain.OriginalKey(file.ID)) }
	require.NoError(t, os.Remove(path(lost)))
	require.NoError(t, os.Remove(path(lostEarly)))
	require.NoError(t, os.WriteFile(path(changed), []byte("gold"), 0o600))

	archive := filepath.Join(t.TempDir(), "backup.tar")
	result := host(t, w.Config).Run("backup", archive)
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, domain.OriginalKey(lost.ID)+" is missing")
	assert.Contains(t, result.Stderr, domain.OriginalKey(lostEarly.ID)+" is missing")
	assert.Contains(t, result.Stderr, domain.OriginalKey(changed.ID)+" has changed")
	assert.Contains(t, host(t, w.Config).Must("restore", "--check", archive), "lost or changed 3")
	assert.Equal(t, "good", string(w.Alex.On(restored(t, archive, blank(t))).Download(good.ID).OK().Body))
}

func TestFailedBackupLeavesNoFile(t *testing.T) {
	t.Parallel()
	bucket := s3test.NewFake(t)
	w := h.New(t, h.Configure(onS3(bucket.Settings)))
	w.Alex.Upload(w.Allgemein, "a.txt", []byte("a"))
	bucket.Fail(http.StatusServiceUnavailable)
	dir := t.TempDir()
	assert.Equal(t, 1, host(t, w.Config).Run("backup", filepath.Join(dir, "backup.tar")).Code)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestBackupAndRestoreOutlastPassingFaultsOfS3(t *testing.T) {
	t.Parallel()
	source, destination := s3test.NewFake(t), s3test.NewFake(t)
	w := h.New(t, h.Configure(onS3(source.Settings)))
	checked := w.Alex.Upload(w.Allgemein, "checked.txt", []byte("kept"))
	w.RunJobs()
	inParts := w.Alex.UploadInParts(w.Allgemein, "in parts.txt", []byte("kept"))
	source.FailEveryOther()
	destination.FailEveryOther()

	target := blank(t)
	onS3(destination.Settings)(&target)
	twin := restored(t, save(t, w.Server), target)
	twin.SweepFiles(time.Hour)
	for _, file := range []api.File{checked, inParts} {
		assert.Equal(t, "kept", string(w.Alex.On(twin).Download(file.ID).OK().Body))
	}
}
