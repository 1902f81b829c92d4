package exports_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3/s3test"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/platform/config"
	h "example.com/bothy/services/server/test/harness"
)

func onS3(bucket config.S3) h.Option {
	return h.Configure(func(c *config.Config) { c.File.Storage.Driver, c.File.S3 = config.DriverS3, bucket })
}

func requireFailed(w *h.World, reason api.ExportReason) {
	w.T.Helper()
	id := w.Alex.RequestExport(ofChannel(w.Allgemein)).ID
	_ = w.TryJobs() // The purge fails with the store.
	export := w.Alex.Export(id)
	require.Equal(w.T, []any{api.ExportStateFailed, reason}, []any{export.State, export.Reason})
	download(w.Alex, export).Refused(http.StatusConflict, "conflict", "export_not_ready")
}

func TestAZipInABucketLeavesWithAllItsVersions(t *testing.T) {
	t.Parallel()
	for name, bucket := range s3test.Buckets(t) {
		t.Run(name, func(t *testing.T) {
			s3test.KeepVersions(t, bucket)
			w := newWorld(t, onS3(bucket))
			w.Alex.Say(w.Main, "a", w.Alex.Upload(w.Allgemein, "a.txt", []byte("file-bytes")).ID)
			export := w.Alex.MakeExport(ofChannel(w.Allgemein))
			holds(t, text(w.Alex.Unzip(export)), "file-bytes", "")
			assert.Len(t, download(w.Alex.With("Range", "bytes=5-9"), export).Is(http.StatusPartialContent).Body, 5)

			w.Alex.Delete("/exports/%s", export.ID).OK()
			w.RunJobs()

			assert.Empty(t, s3test.Versions(t, bucket, domain.ZipsFolder))
		})
	}
}

func TestAFullDiskFailsAnExport(t *testing.T) {
	w := newWorld(t, h.Configure(func(c *config.Config) { c.File.FS.MinFreeBytes = 1 << 60 }))
	requireFailed(w, api.ExportReasonStorageFull)
	assert.Empty(t, zips(w))
}

func TestABucketThatRefusesFailsAnExport(t *testing.T) {
	fake := s3test.NewFake(t)
	w := newWorld(t, onS3(fake.Settings))
	fake.Refuse(http.StatusForbidden, func(r *http.Request) bool { return r.Method == http.MethodPut })
	requireFailed(w, api.ExportReasonStorageUnavailable)
}

func TestADiskThatIsNotMountedTakesNoZipAndLosesNone(t *testing.T) {
	w := newWorld(t)
	w.CleanFiles(0)
	export := w.Alex.MakeExport(ofPerson(w.Alex))
	root := w.Config.File.FS.Root
	require.NoError(t, os.Rename(root, root+".away"))

	requireFailed(w, api.ExportReasonStorageUnavailable)
	download(w.Alex, export).Refused(http.StatusServiceUnavailable, "unavailable", "storage_unavailable")

	require.NoError(t, os.Rename(root+".away", root))
	download(w.Alex, export).OK()
}

func TestACancelledBuildLeavesNothing(t *testing.T) {
	var step func()
	w := newWorld(t, duringBuilds(&step))
	export := w.Alex.RequestExport(ofChannel(w.Allgemein))
	step = func() { w.Alex.Delete("/exports/%s", export.ID).OK() }

	w.RunJobs()

	assert.Empty(t, zips(w))
	assert.Zero(t, w.Count("exports")+w.Count("export_sources"))
}

func TestTheSweepReplacesABuildThatWasKilled(t *testing.T) {
	w := newWorld(t)
	export, build := w.Alex.RequestExport(ofChannel(w.Allgemein)), ids.New()
	w.Exec("UPDATE river_job SET state = 'running'")
	w.Exec("UPDATE exports SET state = 'running', attempts = 1, build_id = $1", build)
	half := filepath.Join(w.Config.File.FS.Root, domain.ZipPrefix(build))
	require.NoError(t, os.MkdirAll(half, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(half, ".export.zip123"), []byte("half"), 0o600))
	w.RunPeriodic("lifecycle.sweep_exports")
	require.Equal(t, api.ExportStateRunning, w.Alex.Export(export.ID).State)

	w.Time.Advance(2 * w.Config.Export.StallTimeout)
	w.RunPeriodic("lifecycle.sweep_exports")
	w.RunJobs()

	download(w.Alex, export).OK()
	assert.NoDirExists(t, half)
}

func TestTheSurveyAndThePurgeOfFilesLeaveAZipAlone(t *testing.T) {
	w := newWorld(t)
	export := w.Alex.MakeExport(ofChannel(w.Allgemein))

	w.CleanFiles(0)
	report, err := w.Files.SurveyStore(t.Context())

	require.NoError(t, err)
	assert.Equal(t, api.StoreStateOwned, report.State)
	assert.Empty(t, report.Strays)
	download(w.Alex, export).OK()
}

func TestNoZipIsDeletedFromTheStoreOfAnotherInstance(t *testing.T) {
	w := newWorld(t)
	w.CleanFiles(0)
	w.Alex.MakeExport(ofChannel(w.Allgemein))
	other := h.NewServer(t, h.Configure(func(c *config.Config) { c.File.FS.Root = w.Config.File.FS.Root }))
	other.Exec("UPDATE file_store_owner SET instance_id = $1", ids.New())

	other.RunPeriodic("lifecycle.purge_exports")

	assert.Len(t, zips(w), 1)
}
