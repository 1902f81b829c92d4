package files_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/test/harness"
)

func storage(w *harness.World) harness.Object {
	return harness.Decode[harness.Object](w.Owner.Get("/storage"))
}

// onVersionedBuckets runs a test on each S3 that there is, with versioning turned on.
func onVersionedBuckets(t *testing.T, test func(t *testing.T, w *harness.World, versions func(ids.ID) []string)) {
	t.Parallel()
	for name, bucket := range s3test.Buckets(t) {
		t.Run(name, func(t *testing.T) {
			s3test.KeepVersions(t, bucket)
			test(t, newWorld(t, onS3(bucket)), func(fileID ids.ID) []string {
				return s3test.Versions(t, bucket, domain.Prefix(fileID))
			})
		})
	}
}

func TestNoVersionOfADeletedObjectStays(t *testing.T) {
	onVersionedBuckets(t, func(t *testing.T, w *harness.World, versions func(ids.ID) []string) {
		photo := checked(w, "photo.jpg", picturetest.JPEG(t, 8, 8, 1))
		require.Contains(t, versions(photo.ID), domain.CleanedKey(photo.ID))
		require.NotContains(t, versions(photo.ID), domain.OriginalKey(photo.ID), "the original holds the location")

		w.Alex.Delete("/messages/%s", w.Alex.Say(w.Main, "", photo.ID).ID).OK()
		w.RunJobs()
		require.Empty(t, versions(photo.ID))
	})
}

func TestVersionsThatAnEarlierReleaseLeftAreErased(t *testing.T) {
	onVersionedBuckets(t, func(t *testing.T, w *harness.World, versions func(ids.ID) []string) {
		dropped, deleted, needed := checked(w, "a", content), checked(w, "b", content), checked(w, "c", content)
		for _, fileID := range []ids.ID{dropped.ID, deleted.ID, needed.ID} {
			s3test.Remove(t, w.Config.File.S3, domain.OriginalKey(fileID))
		}
		w.Exec(`DELETE FROM files WHERE id = $1`, dropped.ID)
		w.Exec(`UPDATE files SET deleted_at = now(), original_name = '', name_key = '', extracted_text = NULL
			WHERE id = $1`, deleted.ID)

		survey(w)
		w.CleanFiles(0)
		require.Empty(t, versions(dropped.ID))
		require.Empty(t, versions(deleted.ID))
		require.Len(t, versions(needed.ID), 2, "the old version is the way to get a lost file back")
	})
}

// versionCalls are the requests that a key without rights to versions is refused.
var versionCalls = map[string]func(*http.Request) bool{
	"listing":  func(r *http.Request) bool { return r.URL.Query().Has("versions") || r.URL.Query().Has("versioning") },
	"deleting": func(r *http.Request) bool { return r.URL.Query().Has("versionId") },
}

func TestVersionsThatMayNotBeDeletedAreReportedAndGoLater(t *testing.T) {
	t.Parallel()
	for name, forbidden := range versionCalls {
		t.Run(name, func(t *testing.T) {
			bucket := s3test.NewFake(t)
			s3test.KeepVersions(t, bucket.Settings)
			bucket.Refuse(http.StatusForbidden, forbidden)
			w := newWorld(t, onS3(bucket.Settings))
			file := checked(w, "deleted", content)
			w.Alex.Say(w.Main, "", checked(w, "kept", content).ID)
			w.Alex.Delete("/files/%s", file.ID).OK()
			w.CleanFiles(w.Config.File.DeletedRowTTL)
			require.NotContains(t, w.Stored(), domain.OriginalKey(file.ID))
			require.EqualValues(t, 1, storage(w)["undeleted_count"])

			bucket.Intercept(nil)
			w.CleanFiles(time.Hour)
			require.Empty(t, s3test.Versions(t, bucket.Settings, domain.Prefix(file.ID)))
			require.EqualValues(t, 0, storage(w)["undeleted_count"])
		})
	}
}

func TestABucketWithoutVersionsNeedsNoRightsToThem(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusNotImplemented} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			bucket := s3test.NewFake(t)
			bucket.Refuse(status, versionCalls["listing"])
			w := newWorld(t, onS3(bucket.Settings))
			w.Alex.Delete("/files/%s", checked(w, "deleted", content).ID).OK()
			w.RunJobs()
			survey(w)
			require.Empty(t, w.Stored())
			require.Zero(t, w.Count("files WHERE purge_due"))
		})
	}
}

func TestFilesAreDeletedWithAKeyThatMayNotAbort(t *testing.T) {
	bucket := s3test.NewFake(t)
	bucket.Refuse(http.StatusForbidden, func(r *http.Request) bool {
		return r.Method == http.MethodDelete && r.URL.Query().Has("uploadId")
	})
	w := newWorld(t, onS3(bucket.Settings))
	kept, deleted := w.Alex.UploadInParts(w.Allgemein, "a", content), w.Alex.UploadInParts(w.Allgemein, "b", content)
	aborted := w.Alex.Announce(w.Allgemein, "c", content)
	w.Alex.PutParts(aborted, content)
	w.RunJobs()

	w.Alex.Delete("/files/%s", deleted.ID).OK()
	w.Alex.Delete("/uploads/%s", aborted.FileID).OK()
	w.CleanFiles(0)
	require.Equal(t, []string{domain.OriginalKey(kept.ID)}, w.Stored())
	require.Zero(t, s3test.OpenUploads(t, bucket.Settings), "the parts of the aborted upload are gone too")
	require.Zero(t, w.Count("files WHERE purge_due"))
	require.Equal(t, content, w.Alex.Download(kept.ID).OK().Body)
}
