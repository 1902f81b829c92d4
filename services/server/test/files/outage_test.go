package files_test

import (
	"errors"
	"net/http"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

func TestAnS3OutageLosesNothing(t *testing.T) {
	t.Parallel()
	for status, reason := range map[int]string{
		s3test.Down:                    "storage_unavailable",
		http.StatusServiceUnavailable:  "storage_unavailable",
		http.StatusInsufficientStorage: "storage_full",
	} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			bucket := s3test.NewFake(t)
			w := newWorld(t, onS3(bucket.Settings))
			served, unwanted := checked(w, "served", content), checked(w, "unwanted", content)
			confirmed, fresh := w.Alex.Announce(
				w.Allgemein,
				"confirmed",
				content,
			), w.Alex.Announce(
				w.Allgemein,
				"fresh",
				content,
			)
			w.Alex.PutParts(confirmed, content)

			bucket.Fail(status)
			for _, response := range []*harness.Response{
				w.Alex.PutPart(fresh.FileID, 1, content),
				w.Alex.TryUpload(w.Allgemein, "whole", content),
				w.Alex.Download(served.ID),
			} {
				response.Refused(http.StatusServiceUnavailable, "unavailable", reason)
				require.Equal(t, "5", response.Header.Get("Retry-After"))
			}
			w.Alex.Complete(confirmed.FileID).OK()
			w.Alex.Delete("/files/%s", unwanted.ID).OK()
			for range 2 * w.Config.File.Scan.AttemptsMax {
				w.Time.Advance(time.Hour)
				w.RunPeriodic("files.sweep")
				require.Error(t, w.TryJobs(), "the purge stays queued")
			}
			require.Contains(t, w.Alex.File(confirmed.FileID).WaitReason, "file store")

			bucket.Fail(0)
			w.Alex.PutParts(fresh, content)
			w.Alex.Complete(fresh.FileID).OK()
			w.SweepFiles(w.Config.File.Scan.RetryMaxDelay)
			for _, id := range []ids.ID{served.ID, confirmed.FileID, fresh.FileID} {
				require.Equal(t, content, w.Alex.Download(id).OK().Body)
			}
			require.Len(t, w.Stored(), 3)
			require.Equal(t, 3, w.Count("files WHERE deleted_at IS NULL"))
		})
	}
}

func TestAnS3ThatFallsSilentDoesNotHoldTheCheck(t *testing.T) {
	bucket := s3test.NewFake(t)
	bucket.Settings.AnswerTimeout = 2 * time.Second
	w := newWorld(t, onS3(bucket.Settings))
	file := w.Alex.Upload(w.Allgemein, "a.txt", content)
	bucket.Fail(s3test.Stalled)
	w.RunJobs()
	require.Contains(t, w.Alex.File(file.ID).WaitReason, "file store")

	bucket.Fail(0)
	w.SweepFiles(w.Config.File.Scan.RetryMaxDelay)
	require.Equal(t, content, w.Alex.Download(file.ID).OK().Body)
}

// Its sender never learns the id of such a file, and so cannot abort it.
func TestACutOffSingleRequestBlocksNoLaterUpload(t *testing.T) {
	w := newWorld(t, settings(func(f *config.File) {
		f.UploadMaxOpenSessions, f.QuotaBytesPerPrincipal = 1, 3*int64(len(content))
	}))
	w.Exec(`CREATE FUNCTION go_away() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE connection_failure; END'`)
	w.Exec(`CREATE TRIGGER go_away BEFORE UPDATE ON file_upload_sessions EXECUTE FUNCTION go_away()`)
	w.Alex.TryUpload(w.Allgemein, "cut off", content).Refused(http.StatusServiceUnavailable, "unavailable")
	w.Exec(`DROP FUNCTION go_away CASCADE`)
	require.Equal(t, 1, w.Count("file_upload_sessions WHERE state = 'open'"))

	w.Alex.Upload(w.Allgemein, "whole", content)
	w.Alex.UploadInParts(w.Allgemein, "in parts", content)
	w.CleanFiles(w.Config.HTTP.TransferTimeout)
	w.Alex.Upload(w.Allgemein, "the last of the quota", content)
}

func TestADiskOutageLosesNothing(t *testing.T) {
	w := newWorld(t)
	session, aborted := w.Alex.Announce(w.Allgemein, "a.txt", content), w.Alex.Announce(w.Allgemein, "b.txt", content)
	w.Alex.PutPart(session.FileID, 1, content[:4]).OK()
	w.Alex.PutParts(aborted, content)

	// A file in place of the folder stops root too.
	root := w.Config.File.FS.Root
	require.NoError(t, errors.Join(os.Rename(root, root+".away"), os.WriteFile(root, nil, 0o600)))
	w.Alex.PutPart(session.FileID, 2, content[4:8]).
		Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
	w.Alex.Delete("/uploads/%s", aborted.FileID).Is(http.StatusNoContent)
	require.NoError(t, errors.Join(os.Remove(root), os.Rename(root+".away", root)))

	require.Len(t, uploadState(w.Alex, session.FileID).CompletedParts, 1)
	w.Alex.PutParts(session, content)
	w.Alex.Complete(session.FileID).OK()
	w.CleanFiles(0)
	require.Equal(t, content, w.Alex.Download(session.FileID).OK().Body)
	require.Len(t, w.Stored(), 1)
}
