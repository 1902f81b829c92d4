package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/files/app"
	"example.com/bothy/services/server/internal/files/domain"
	"example.com/bothy/services/server/internal/files/domain/picture/picturetest"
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
			return f.count(`SELECT count(*) FROM file_upload_sessions WHERE check_due_at > completed_at + interval '1 hour'`) == 1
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
		f.spy.before("Put", func() { panic("out of memory") })
		require.Panics(t, func() { f.check(fileID) })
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
