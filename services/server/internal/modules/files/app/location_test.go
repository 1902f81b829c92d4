package app_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/files/domain/location/locationtest"
)

func TestCleaningAVideoCanBeCutOffAtEachStep(t *testing.T) {
	video := locationtest.Located["keys.mov"](locationtest.NewStudio(t))
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.whole(video)
		queueAgain := func() {
			require.Equal(t, api.FileUploadStatePending, f.file(fileID).UploadState)
			f.now.Advance(f.Config.File.Scan.Lease + f.Config.File.Scan.RetryMaxDelay)
			require.NoError(t, f.Sweep(f.ctx))
		}
		f.killAt("Put", fileID)
		queueAgain()

		ctx, shutDown := context.WithCancel(t.Context())
		f.spy.before("Put", shutDown)
		require.NoError(t, f.Check(ctx, app.CheckJob{FileID: fileID}))
		queueAgain()

		// The copy is stored, but the round has lost its lease and cannot say so.
		f.spy.before("Put", queueAgain)
		f.check(fileID)
		require.Contains(t, f.stored(), domain.CleanedKey(fileID))

		f.spy.before("DeleteExcept", func() { panic("killed") })
		require.Panics(t, func() { f.check(fileID) })
		require.NoError(t, f.Purge(f.ctx))
		require.Equal(t, []string{domain.CleanedKey(fileID)}, f.stored())
		served := f.download(fileID)
		require.Len(t, served, len(video))
		require.NotContains(t, served, "57.068")
	})
}

func TestARoundThatBreaksOffMarksAFileThatItHasNotInspected(t *testing.T) {
	video := locationtest.Located["keys.mov"](locationtest.NewStudio(t))
	onBothDrivers(t, func(t *testing.T, f *fixture) {
		fileID := f.whole(video)
		ctx, shutDown := context.WithCancel(t.Context())
		f.spy.before("Put", shutDown)
		require.NoError(t, f.Check(ctx, app.CheckJob{FileID: fileID}))
		require.NotEmpty(t, f.file(fileID).WaitReason)
		require.True(t, f.file(fileID).LocationMayRemain)

		f.now.Advance(f.Config.File.Scan.RetryMaxDelay)
		require.NoError(t, f.Sweep(f.ctx))
		f.check(fileID)
		require.Equal(t, api.FileUploadStateComplete, f.file(fileID).UploadState)
		require.False(t, f.file(fileID).LocationMayRemain)
	})
}
