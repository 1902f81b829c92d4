package files_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/test/harness"
)

// survey compares the rows with the store, as the server does once a day.
func survey(w *harness.World) {
	w.T.Helper()
	w.RunPeriodic("files.survey")
	w.RunJobs()
}

func TestALostObjectIsReportedAsLost(t *testing.T) {
	onEveryStore(t, func(t *testing.T, w *harness.World) {
		asked, unasked, _ := checked(w, "a", content), checked(w, "b", content), checked(w, "c", content)
		for _, key := range []string{domain.OriginalKey(asked.ID), domain.OriginalKey(unasked.ID)} {
			if w.Config.File.Storage.Driver == config.DriverS3 {
				s3test.Remove(t, w.Config.File.S3, key)
			} else {
				require.NoError(t, os.Remove(filepath.Join(w.Config.File.FS.Root, key)))
			}
		}

		w.Alex.Download(asked.ID).Refused(http.StatusGone, "gone", "file_lost")
		require.EqualValues(t, 1, storage(w)["lost_count"])
		survey(w)
		require.EqualValues(t, 2, storage(w)["lost_count"])
		w.Alex.Delete("/files/%s", asked.ID).OK()
		require.EqualValues(t, 1, storage(w)["lost_count"])
	})
}

func TestATruncatedObjectIsLostUntilItIsPutBack(t *testing.T) {
	w := newWorld(t)
	file := checked(w, "a", content)
	path := filepath.Join(w.Config.File.FS.Root, domain.OriginalKey(file.ID))
	require.NoError(t, os.Truncate(path, 4))
	survey(w)
	require.EqualValues(t, 1, storage(w)["lost_count"])
	w.Alex.Download(file.ID).Refused(http.StatusGone, "gone", "file_lost")

	require.NoError(t, os.WriteFile(path, content, 0o600))
	require.Equal(t, content, w.Alex.Download(file.ID).OK().Body)
	survey(w)
	require.EqualValues(t, 0, storage(w)["lost_count"])
}

func TestADiskThatIsNotMountedLosesNothingAndForgetsNoDeletion(t *testing.T) {
	w := newWorld(t)
	kept, deleted := checked(w, "kept", content), checked(w, "deleted", content)
	root := w.Config.File.FS.Root
	require.NoError(t, os.Rename(root, root+".away"))

	w.Alex.Download(kept.ID).Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
	w.Alex.Delete("/files/%s", deleted.ID).OK()
	w.RunJobs()
	state := storage(w)

	require.NoError(t, os.RemoveAll(root))
	require.NoError(t, os.Rename(root+".away", root))
	w.CleanFiles(0)
	require.Equal(t, []string{domain.OriginalKey(kept.ID)}, w.Stored())
	require.Equal(t, "absent", state["store_state"])
	require.EqualValues(t, 0, state["lost_count"])
}

func TestAMissingBucketIsAnOutage(t *testing.T) {
	bucket := s3test.NewFake(t)
	w := newWorld(t, onS3(bucket.Settings))
	file := checked(w, "a", content)
	bucket.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		r.URL.Path = "/other-" + r.URL.Path[1:]
		service.ServeHTTP(w, r)
	})
	w.Alex.Download(file.ID).Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")
	require.Equal(t, "unreachable", storage(w)["store_state"])
}

func TestSurveysTakeNoWorkerFromOtherJobs(t *testing.T) {
	w := newWorld(t, harness.Live())
	require.Eventually(t, func() bool {
		return w.Count(
			"river_job WHERE kind = 'files.survey' AND queue NOT IN ('default', 'files') AND state = 'completed'",
		) == 1
	}, time.Minute, 10*time.Millisecond)
}
