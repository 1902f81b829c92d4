package app_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
	"example.com/bothy/services/server/internal/platform/config"
)

// busyWithALargeImage returns a fixture in which images above 1000 pixels are large, and wait until done is called.
func busyWithALargeImage(t *testing.T) (f *fixture, done func()) {
	t.Parallel()
	f = newFixture(t, config.DriverFS, func(c *config.File) { c.Image.LargePixels, c.Scan.Workers = 1000, 2 })
	done, err := f.DecodeLargestImage(t.Context())
	require.NoError(t, err)
	return f, done
}

func TestSmallFilesPassLargeImages(t *testing.T) {
	f, done := busyWithALargeImage(t)
	var large []ids.ID
	for range 8 {
		large = append(large, f.whole(picturetest.JPEG(t, 64, 64, 1)))
	}

	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() { assert.NoError(t, f.Jobs.Work(ctx, time.Millisecond)) })
	defer working.Wait()
	defer stop()
	awaitComplete := func(fileID ids.ID) api.File {
		require.Eventually(t, func() bool { return f.file(fileID).UploadState == api.FileUploadStateComplete },
			time.Minute, 5*time.Millisecond)
		return f.file(fileID)
	}

	// The process takes only what it can work on, and leaves the rest to others.
	require.Eventually(t, func() bool {
		return f.count(`SELECT count(*) FROM files WHERE wait_reason LIKE '%large images%'`) == len(large)
	}, 20*time.Second, 5*time.Millisecond)
	require.LessOrEqual(t, f.count(`SELECT count(*) FROM river_job WHERE state = 'running' AND queue = 'files_large'`),
		app.LargeImagesAtOnce())
	note, icon := f.whole([]byte("abc")), f.whole(picturetest.JPEG(t, 8, 8, 1))
	awaitComplete(note)
	require.Len(t, awaitComplete(icon).Thumbnails, 2)
	for _, fileID := range large {
		require.Equal(t, api.FileUploadStatePending, f.file(fileID).UploadState)
	}
	done()
	for _, fileID := range large {
		require.Len(t, awaitComplete(fileID).Thumbnails, 2)
	}
}

func TestALargeImageThatAShutdownFindsWaitingGetsItsThumbnailsLater(t *testing.T) {
	f, done := busyWithALargeImage(t)
	fileID := f.whole(picturetest.JPEG(t, 64, 64, 1))
	f.check(fileID)
	ctx, shutDown := context.WithCancel(t.Context())
	f.spy.before("Put", shutDown)
	require.NoError(t, f.CheckLargeImage(ctx, app.LargeImageJob{FileID: fileID}))
	require.Contains(t, f.file(fileID).WaitReason, "interrupted")

	done()
	f.now.Advance(f.Config.File.Scan.RetryMaxDelay)
	require.NoError(t, f.Sweep(f.ctx))
	f.check(fileID)
	require.Len(t, f.file(fileID).Thumbnails, 2)
}

func TestALargeImageIsNotReadAgainWhileItWaits(t *testing.T) {
	f, done := busyWithALargeImage(t)
	fileID := f.whole(picturetest.JPEG(t, 64, 64, 1))
	f.check(fileID)
	f.now.Advance(f.Config.File.Scan.Lease)
	require.NoError(t, f.Sweep(f.ctx))
	f.spy.drain()
	f.check(fileID)
	require.Empty(t, f.spy.drain())

	done()
	require.NoError(t, f.CheckLargeImage(t.Context(), app.LargeImageJob{FileID: fileID}))
	require.Len(t, f.file(fileID).Thumbnails, 2)
	require.Empty(t, f.file(fileID).WaitReason)
}
