package app_test

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
)

func TestDeletedDuringItsCheck(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.whole(picturetest.JPEG(t, 8, 8, 1))
		f.spy.before("Put", func() {
			require.NoError(t, f.DeleteFile(f.ctx, fileID))
			require.NoError(t, f.Purge(f.ctx))
		})
		f.check(fileID)
		require.Empty(t, f.stored())
		require.Zero(t, f.count(`SELECT count(*) FROM files WHERE original_name <> '' OR name_key <> ''`))
		require.Zero(t, f.count(`SELECT count(*) FROM event_log`))
	})
}

func TestOnlyTheLatestRoundCounts(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.completed()
		f.spy.before("Join", func() {
			// While the lease holds, neither the sweep nor a second job starts another round.
			require.NoError(t, f.Sweep(f.ctx))
			f.check(fileID)
			require.Equal(t, api.FileUploadStatePending, f.file(fileID).UploadState)

			f.now.Advance(f.Config.File.Scan.Lease)
			require.NoError(t, f.Sweep(f.ctx))
			f.check(fileID)
			require.Equal(t, api.FileUploadStateComplete, f.file(fileID).UploadState)
		})
		f.check(fileID)
		require.Equal(t, "abcdef", f.download(fileID))
		require.Equal(t, []string{domain.OriginalKey(fileID)}, f.stored())
		require.Equal(t, 1, f.count(`SELECT count(*) FROM event_log`))
	})
}

func TestALongCheckRenewsItsLease(t *testing.T) {
	t.Parallel()
	f := newFixture(t, config.DriverFS, func(c *config.File) { c.Scan.Lease = 30 * time.Millisecond })
	fileID := f.completed()
	f.spy.before("Join", func() {
		f.now.Advance(time.Hour)
		require.Eventually(t, func() bool {
			return f.count(
				`SELECT count(*) FROM file_upload_sessions WHERE check_due_at > completed_at + interval '1 hour'`,
			) == 1
		}, time.Minute, time.Millisecond)
		require.NoError(t, f.Sweep(f.ctx))
	})
	f.check(fileID)
	require.Equal(t, "abcdef", f.download(fileID))
}

func TestAShutdownDuringTheCheckLeavesItDue(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.completed()
		ctx, shutDown := context.WithCancel(t.Context())
		f.spy.before("Join", shutDown)
		require.NoError(t, f.Check(ctx, app.CheckJob{FileID: fileID}))
		require.Contains(t, f.file(fileID).WaitReason, "interrupted")

		f.now.Advance(f.Config.File.Scan.RetryDelay)
		require.NoError(t, f.Sweep(f.ctx))
		f.check(fileID)
		require.Equal(t, "abcdef", f.download(fileID))
		require.Empty(t, f.file(fileID).WaitReason)
	})
}

func TestAnImageThatKeepsKillingTheProcessIsNotDecoded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, config.DriverFS)
	fileID := f.whole(picturetest.JPEG(t, 8, 8, 1))
	for range f.Config.File.Scan.AttemptsMax {
		f.killAt("Put", fileID)
		f.now.Advance(f.Config.File.Scan.Lease)
		require.NoError(t, f.Sweep(f.ctx))
	}
	f.check(fileID)
	require.Empty(t, f.file(fileID).Thumbnails)
	require.NotContains(t, f.download(fileID), picturetest.Location)
}

func TestDeletedDuringAPurgeIsPurgedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, config.DriverFS)
	fileID := f.completed()
	f.spy.before("DeleteExcept", func() { require.NoError(t, f.DeleteFile(f.ctx, fileID)) })
	f.check(fileID)
	require.NotEmpty(t, f.stored())
	require.NoError(t, f.Purge(f.ctx))
	require.Empty(t, f.stored())
}

func TestDamagedInTheStoreIsNeverServed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, config.DriverFS)
	for stored, reason := range map[string]api.FailureReason{"abcde": "size_mismatch", "abcdeX": "checksum_mismatch"} {
		fileID := f.completed()
		put(t, f.spy, domain.OriginalKey(fileID), stored)
		f.check(fileID)
		_, err := f.Download(f.ctx, fileID)
		require.Equal(t, "file_blocked "+string(reason), refusal(t, err))
		require.Empty(t, f.stored())
	}
}

func TestBytesThatTheStoreLostFailTheFile(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.whole([]byte("in one request"))
		require.NoError(t, f.spy.DeleteExcept(f.ctx, fileID, nil))
		f.check(fileID)
		require.Equal(t, api.FailureReasonChecksumMismatch, f.file(fileID).FailureReason)
	})
}

// lateStore calls finish once Join has written all bytes, where a store waits for its disk.
type lateStore struct {
	app.Store
	finish func() error
}

func (s lateStore) Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error {
	if err := s.Store.Join(ctx, upload, parts, w); err != nil {
		return err
	}
	return s.finish()
}

// lenientScanner calls everything clean, and tells what it was given.
type lenientScanner chan string

func (lenientScanner) State(context.Context) domain.ScannerState { return domain.ScannerState{} }

func (s lenientScanner) Scan(_ context.Context, feed func(io.Writer) error) (domain.Verdict, error) {
	var fed strings.Builder
	err := feed(struct{ io.Writer }{&fed})
	s <- fed.String()
	return domain.Verdict{Finding: domain.Clean}, err
}

func scanning(t *testing.T) (*fixture, lenientScanner) {
	t.Parallel()
	f := newFixture(t, config.DriverFS, func(c *config.File) { c.Scan.Mode = config.ScanRequired })
	scanner := make(lenientScanner, 1)
	f.Scanner = scanner
	return f, scanner
}

func TestTheScannerDoesNotWaitForTheDiskButTheFileDoes(t *testing.T) {
	f, scanner := scanning(t)
	for want, diskErr := range map[api.ScanStatus]error{api.ScanStatusClean: nil, api.ScanStatusPending: errCut} {
		fileID := f.completed()
		f.Store = lateStore{f.spy, func() error {
			select {
			case scanned := <-scanner:
				assert.Equal(t, "abcdef", scanned)
			case <-time.After(10 * time.Second):
				t.Error("the scanner was not asked for its verdict")
				go func() { <-scanner }() // Frees it for the next file.
			}
			return diskErr
		}}
		f.check(fileID)
		require.Equal(t, want, f.file(fileID).ScanStatus)
	}
}

func TestACleanVerdictOnOtherBytesServesNothing(t *testing.T) {
	f, scanner := scanning(t)
	for stored, reason := range map[string]string{"abcde": "size_mismatch", "abcdef and more": "size_mismatch", "abcdeX": "checksum_mismatch"} {
		fileID := f.completed()
		put(t, f.spy, domain.OriginalKey(fileID), stored)
		f.check(fileID)
		<-scanner
		_, err := f.Download(f.ctx, fileID)
		require.Equal(t, "file_blocked "+reason, refusal(t, err))
	}
}

// fixedScanner has one verdict for everything.
type fixedScanner domain.Finding

func (fixedScanner) State(context.Context) domain.ScannerState { return domain.ScannerState{} }

func (s fixedScanner) Scan(_ context.Context, feed func(io.Writer) error) (domain.Verdict, error) {
	return domain.Verdict{Finding: domain.Finding(s)}, feed(io.Discard)
}

func (f *fixture) requireQuarantinedWhole(fileID ids.ID, content []byte) {
	f.t.Helper()
	_, err := f.Download(f.ctx, fileID)
	require.Equal(f.t, "file_blocked scan_failed", refusal(f.t, err))
	require.True(f.t, f.file(fileID).LocationMayRemain)
	require.Equal(f.t, "application/octet-stream", f.file(fileID).MimeType)
	require.Equal(f.t, []string{domain.OriginalKey(fileID)}, f.stored())
	kept, err := f.spy.Open(f.ctx, domain.OriginalKey(fileID))
	require.NoError(f.t, err)
	defer kept.Close()
	stored, err := io.ReadAll(kept)
	require.NoError(f.t, err)
	require.Equal(f.t, content, stored)
}

func TestAPanicInAParserEndsInQuarantine(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		var log strings.Builder
		f.Logger = slog.New(slog.NewTextHandler(&log, nil))
		photo := picturetest.JPEG(t, 8, 8, 1)
		fileID := f.whole(photo)
		f.spy.before("Put", func() { panic("words from the file") })
		require.NotPanics(t, func() { f.check(fileID) })
		f.requireQuarantinedWhole(fileID, photo)
		require.Contains(t, log.String(), "prepareImage")
		require.NotContains(t, log.String(), "words from the file")
	})
}

func TestAFileThatKeepsKillingTheProcessIsOnlyScanned(t *testing.T) {
	t.Parallel()
	for finding, want := range map[domain.Finding]api.ScanStatus{
		domain.Clean: api.ScanStatusError, domain.Infected: api.ScanStatusInfected, domain.NoAnswer: api.ScanStatusPending,
	} {
		f := newFixture(t, config.DriverFS, func(c *config.File) { c.Scan.Mode = config.ScanRequired })
		f.Scanner = fixedScanner(domain.Clean)
		photo := picturetest.JPEG(t, 8, 8, 1)
		fileID := f.whole(photo)
		for range 2 * f.Config.File.Scan.AttemptsMax {
			f.killAt("Put", fileID)
			f.now.Advance(f.Config.File.Scan.Lease)
			require.NoError(t, f.Sweep(f.ctx))
		}
		f.Scanner = fixedScanner(finding)
		f.check(fileID)
		require.Equal(t, want, f.file(fileID).ScanStatus)
		if finding == domain.Clean {
			f.requireQuarantinedWhole(fileID, photo)
		}
	}
}

func TestADocumentThatMayBeEncryptedEndsInQuarantine(t *testing.T) {
	f, _ := scanning(t)
	fileID := f.whole([]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 1000)))
	f.check(fileID)
	require.Equal(t, api.FailureReasonScanFailed, f.file(fileID).FailureReason)
}
